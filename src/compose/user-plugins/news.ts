/** Tells of plugins that changed, at the tail of the prompt: the list of tools stays as it is. */

import { digest } from '../../core/digest.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { Tool } from '../../runtime/tool.ts';
import type { Roster } from './roster.ts';

/** The fingerprint of each tool that the model has heard of. */
const TOLD = 'plugins.told';
const MOST_DESCRIBED = 10;

type Told = Record<string, string>;

export function describeTool({ name, description, input }: Tool): string {
  return `- ${name}: ${description} Input: ${JSON.stringify(input)}`;
}

function toolsOf(roster: Roster): Tool[] {
  return [...roster.running.keys()].flatMap((name) => roster.toolsOf(name));
}

/** For when the model learns of the tools in another way. */
export function noteTold(roster: Roster, run: RunContext): Promise<void> {
  const prints = toolsOf(roster).map((tool) => [tool.name, digest(describeTool(tool))]);
  return run.record(TOLD, Object.fromEntries(prints));
}

export async function tellNews(roster: Roster, run: RunContext): Promise<void> {
  await ownUp(roster, run);
  const told = (run.recall(TOLD) ?? {}) as Told;
  const tools = toolsOf(roster);
  const fresh = tools.filter((tool) => told[tool.name] !== digest(describeTool(tool)));
  const gone = Object.keys(told).filter((name) => !tools.some((tool) => tool.name === name));
  if (fresh.length + gone.length === 0) return;

  const lines = fresh.map((tool, at) =>
    at < MOST_DESCRIBED ? describeTool(tool) : `- ${tool.name}`,
  );
  if (fresh.length > 0)
    lines.unshift('Plugins have new or changed tools. Call them by name, or through call_tool:');
  if (gone.length > 0) lines.push(`Plugins no longer provide: ${gone.join(', ')}.`);
  await run.note('plugins', lines.join('\n'));
  await noteTold(roster, run);
}

/** A plugin that didn't load may have been a guard. */
export async function ownUp({ problems, running }: Roster, run: RunContext): Promise<undefined> {
  for (const name of problems.keys().filter((one) => !running.has(one)))
    await run.caveat(
      `plugins ${name}`,
      `What the plugin "${name}" looks after: it was not loaded.`,
    );
}
