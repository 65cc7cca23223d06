import { statSync } from 'node:fs';
import type { Plugin, RunContext, Tool, Touch } from '../../api.ts';
import { resolvePath } from '../../machinery/paths.ts';
import type { Change } from './change.ts';
import type { EditInput } from './edit.ts';
import type { ReadInput } from './read.ts';
import type { Target } from './target.ts';
import type { WriteInput } from './write.ts';

const STRING = { type: 'string' };

function touchesPath(kind: Touch['kind']) {
  return ({ path }: { path: string }, { cwd }: RunContext): Touch[] => {
    const target = resolvePath(cwd, path);
    return [
      kind === 'write' && hasHardLinks(target) ? { kind, target, aliased: true } : { kind, target },
    ];
  };
}

function hasHardLinks(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.nlink > 1;
  } catch {
    return false;
  }
}

type Plan<Input> = (input: Input, target: Target, context: RunContext) => Promise<Change>;

/** One plan serves the preview and the change, so a person is shown just what would be saved. */
function changing<Input extends { path: string }>(
  load: () => Promise<Plan<Input>>,
): Pick<Tool<Input>, 'touches' | 'preview' | 'run'> {
  const parts = () => Promise.all([load(), import('./change.ts'), import('./target.ts')]);
  return {
    touches: touchesPath('write'),
    async preview(input, run) {
      const [plan, { previewOf }, { withTarget }] = await parts();
      const change = await withTarget(input.path, run, (target) => plan(input, target, run));
      // The diff is journaled, and would give away a file that the run may not read.
      return change.before && !run.mayRead(change.target.path) ? undefined : previewOf(change);
    },
    async run(input, run) {
      const [plan, { commit }, { withTarget }] = await parts();
      return withTarget(input.path, run, async (target) =>
        commit(await plan(input, target, run), run),
      );
    },
  };
}

export const files: Plugin = (host) => {
  host.tool<ReadInput>({
    name: 'read',
    description: 'Read a text file (with line numbers), an image or a folder.',
    permission: 'read-only',
    input: {
      type: 'object',
      properties: {
        path: STRING,
        offset: { type: 'integer', description: 'First line' },
        limit: { type: 'integer', description: 'Lines' },
      },
      required: ['path'],
    },
    touches: touchesPath('read'),
    run: async (input, context) => (await import('./read.ts')).read(input, context),
  });

  host.tool<WriteInput>({
    name: 'write',
    description: 'Create a file and its folders, or replace all of its content.',
    permission: 'write',
    input: {
      type: 'object',
      properties: { path: STRING, content: STRING },
      required: ['path', 'content'],
    },
    ...changing(async () => (await import('./write.ts')).planWrite),
  });

  host.tool<EditInput>({
    name: 'edit',
    description:
      'Replace text in a file. old_string is exact text without line numbers, and must occur once unless replace_all.',
    permission: 'write',
    input: {
      type: 'object',
      properties: {
        path: STRING,
        old_string: STRING,
        new_string: STRING,
        replace_all: { type: 'boolean' },
      },
      required: ['path', 'old_string', 'new_string'],
    },
    ...changing(async () => (await import('./edit.ts')).planEdit),
  });
};
