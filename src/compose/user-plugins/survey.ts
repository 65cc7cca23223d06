/** All plugins and how each stands, for a person or the model. */

import { COMMANDS } from '../../runtime/slots.ts';
import type { Roster } from './roster.ts';

export interface PluginRow {
  readonly name: string;
  readonly from: 'built-in' | 'user' | 'project' | 'package' | 'pack' | 'trial';
  readonly enabled: boolean;
  /** What a built-in one does, or the tools and commands that another one adds. */
  readonly summary: string;
  readonly path?: string;
  readonly problem?: string;
}

const SUMMARIES: Readonly<Record<string, string>> = {
  identity: 'The opening of the system text',
  hooks: 'Command hooks',
  instructions: 'AGENTS.md, prompts and @file',
  files: 'read, write, edit',
  shell: 'bash',
  search: 'grep, glob',
  skills: 'Skills and prompt commands',
  pipelines: 'Pipelines',
  dialogue: 'ask_user, propose_check, give_up',
  subagents: 'delegate',
  toolbox: 'search_tools, call_tool',
  mcp: 'MCP servers',
  'code-mode': 'run_code',
  'tool-contracts': 'Tool contracts',
  evidence: 'Evidence: run, file, schema, quotes, judge, human',
  specs: 'Evidence: scenarios, mutation',
  secrets: 'Keeps a masked secret from being overwritten',
  trust: 'Keeps trust across a change that you approved',
  permissions: 'Autonomy, rules and approvals',
  'read-only': 'Holds plans and read-only roles to reading',
  boundaries: 'protect and write',
  integrity: 'Finds out whether checks were tampered with',
  compaction: 'Keeps a run within its window',
  goals: 'waymark goal',
  planning: 'waymark plan',
  creation: 'plugin: the model writes a plugin, which you approve',
};

export function rowsOf(roster: Roster): PluginRow[] {
  const { builtIns, switches } = roster.setting;
  const isOn = (name: string): boolean => switches[name]?.enabled !== false;
  const features = builtIns.map(
    (name): PluginRow => ({
      name,
      from: 'built-in',
      enabled: isOn(name),
      summary: SUMMARIES[name] ?? '',
    }),
  );
  const found = roster.found();
  const trials = [...roster.running.keys()].filter(
    (name) => !found.some((one) => one.name === name),
  );
  const others = [
    ...found,
    ...trials.map((name) => ({ name, from: 'trial' as const, path: undefined })),
  ];
  return [
    ...features,
    ...others.map(({ name, from, path }): PluginRow => {
      const { version, scope } = roster.running.get(name) ?? {};
      const isHidden = path !== undefined && version !== undefined && !version.sources.has(path);
      const commands = scope?.get(COMMANDS).map((command) => `/${command.name}`) ?? [];
      const adds = [...roster.toolsOf(name).map((tool) => tool.name), ...commands];
      const problem = isHidden ? 'Another plugin has its name.' : roster.problems.get(name);
      return {
        name,
        from,
        enabled: isOn(name),
        summary: isHidden ? '' : adds.join(', '),
        path,
        problem,
      };
    }),
  ];
}

export function describeRow({ name, from, enabled, summary, problem }: PluginRow): string {
  const line =
    `${name.padEnd(16)} ${enabled ? 'on ' : 'off'}  ${from.padEnd(8)}  ${summary}`.trimEnd();
  return problem ? `${line}\n  ${problem}` : line;
}
