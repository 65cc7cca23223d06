import { allow, ask, deny, type Guard, type Layout, type Plugin } from '../../api.ts';
import { shelvesOf } from '../../machinery/shelves.ts';
import type { Task, Team } from './team.ts';

export interface Options {
  readonly layout: Layout;
  /** How many runs stand above this one. */
  readonly depth: number;
  readonly limits: { readonly parallel?: number; readonly depth?: number };
  readonly isTrusted: () => Promise<boolean>;
}

const DEEPEST = 2;
const MOST_TASKS = 16;

/** The `delegate` tool. See docs/subagents.md. */
export const subagents =
  (options: Options): Plugin =>
  (host) => {
    if (options.depth > 0) host.guard(keepDenials);
    const mayDelegate = options.depth < (options.limits.depth ?? DEEPEST);
    let team: Promise<Team> | undefined;
    const open = (): Promise<Team> =>
      (team ??= import('./team.ts').then(({ Team }) => new Team(options, mayDelegate)));

    const text = { type: 'string' };
    host.tool<{ tasks: Task[] }>({
      name: 'delegate',
      description:
        'Give large, separate tasks to subagents, which see only their task. ' +
        'Agents: explore, reviewer (read-only, in parallel), planner, worker.',
      // Each child's calls are guarded one by one, and the crew tracks what they write.
      permission: 'read-only',
      apart: true,
      listed: mayDelegate,
      input: {
        type: 'object',
        properties: {
          tasks: {
            type: 'array',
            minItems: 1,
            maxItems: MOST_TASKS,
            items: {
              type: 'object',
              properties: { agent: text, task: text, worktree: { type: 'boolean' } },
              required: ['agent', 'task'],
            },
          },
        },
        required: ['tasks'],
      },
      run: async ({ tasks }, context) => (await open()).delegate(tasks, context),
    });
    if (mayDelegate && shelvesOf(options.layout, 'role').length > 0)
      host.system(async (run) => (await open()).sections(run));
  };

const DENIED_BEFORE =
  'The user denied this to the run that this one works for, or to another helper.';

/** A file may be wanted again with other contents, so that is asked. A command is the same command. */
const keepDenials: Guard = ({ kind, target }, { charter }) => {
  if (!charter.denied?.some((one) => one.kind === kind && one.target === target)) return allow();
  if (kind === 'read' || kind === 'write') return ask(DENIED_BEFORE);
  return deny(DENIED_BEFORE, 'Do not try to get the same effect another way.');
};
