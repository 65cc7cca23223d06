import type { Plugin } from '../../api.ts';

/** The `run_code` tool. Large results are kept in `outputs`. See docs/code-mode.md. */
export const codeMode =
  (outputs: string): Plugin =>
  (host) => {
    host.tool<{ code: string }>({
      name: 'run_code',
      description:
        'Run JavaScript that calls tools, to loop over, join or sum much data. code is an async ' +
        'function body with only `await tools.NAME(args)`, which gives the whole result (JSON parsed) or throws. ' +
        'You see only what it returns.',
      // It has no right of its own: each of its calls is guarded.
      permission: 'read-only',
      apart: 'alone',
      // The runtime lists it where there are tools from outside.
      listed: false,
      input: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
      run: async ({ code }, context) =>
        (await import('./program.ts')).runProgram(code, context, outputs),
    });
  };
