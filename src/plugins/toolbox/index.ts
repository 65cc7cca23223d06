import { type Plugin, ToolError } from '../../api.ts';

/** The way to the tools that are not listed. See docs/tools.md. */
export const toolbox: Plugin = (host) => {
  host.tool<{ query: string }>({
    name: 'search_tools',
    description: 'Find more tools, by keywords or name.',
    permission: 'read-only',
    input: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
    run: async ({ query }, run) => (await import('./search.ts')).searchTools(query, run),
  });

  host.tool({
    name: 'call_tool',
    description: 'Call a tool that you found.',
    permission: 'read-only',
    input: {
      type: 'object',
      properties: { name: { type: 'string' }, arguments: { type: 'object' } },
      required: ['name'],
    },
    // `callsOf` turns each call that names a tool into a call of that tool.
    run: () => {
      throw new ToolError('invalid_arguments', 'The call names no other tool.', {
        suggestion: 'Give a name that search_tools showed.',
      });
    },
  });
};
