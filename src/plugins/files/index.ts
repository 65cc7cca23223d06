import { statSync } from 'node:fs';
import type { Plugin, RunContext, Touch } from '../../api.ts';
import { resolvePath } from '../../machinery/paths.ts';
import type { EditInput } from './edit.ts';
import type { ReadInput } from './read.ts';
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
    touches: touchesPath('write'),
    run: async (input, context) => (await import('./write.ts')).write(input, context),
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
    touches: touchesPath('write'),
    run: async (input, context) => (await import('./edit.ts')).edit(input, context),
  });
};
