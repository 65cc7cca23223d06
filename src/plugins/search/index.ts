import type { Plugin } from '../../api.ts';
import { resolvePath } from '../../machinery/paths.ts';
import type { GrepInput } from './grep.ts';
import { type GlobInput, scopeOf } from './scope.ts';

const STRING = { type: 'string' };

export const search: Plugin = (host) => {
  host.tool<GrepInput>({
    name: 'grep',
    description: 'Search file contents for a regex. Gives path:line:text.',
    permission: 'read-only',
    input: {
      type: 'object',
      properties: {
        pattern: STRING,
        path: { type: 'string', description: 'File or folder' },
        glob: { type: 'string', description: 'Such as *.py' },
        ignore_case: { type: 'boolean' },
      },
      required: ['pattern'],
    },
    touches: ({ path }, { cwd }) => [{ kind: 'read', target: resolvePath(cwd, path ?? '.') }],
    run: async (input, context) => (await import('./grep.ts')).grep(input, context),
  });

  host.tool<GlobInput>({
    name: 'glob',
    description: 'Find files by name, such as *.md or src/**/*.ts.',
    permission: 'read-only',
    input: {
      type: 'object',
      properties: { pattern: STRING, path: { type: 'string', description: 'Folder' } },
      required: ['pattern'],
    },
    touches: (input, { cwd }) => [{ kind: 'read', target: scopeOf(input, cwd).folder }],
    run: async (input, context) => (await import('./glob.ts')).glob(input, context),
  });
};
