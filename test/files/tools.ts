import { files } from '../../src/plugins/files/index.ts';
import { search } from '../../src/plugins/search/index.ts';

export const specs = [];
for (const plugin of [files, search]) await plugin({ tool: (tool) => specs.push(tool) });

/** The tools as functions, with a context of their own. Share `records` to stand for a resume. */
export function toolsIn(cwd, { records = new Map(), ...overrides } = {}) {
  const context = {
    cwd,
    signal: new AbortController().signal,
    mayRead: () => true,
    record: async (key, value) => void records.set(key, value),
    recall: (key) => records.get(key),
    ...overrides,
  };
  return Object.fromEntries(specs.map((tool) => [tool.name, (input) => tool.run(input, context)]));
}

export async function failure(call) {
  const error = await call.then(
    (result) => new Error(`The call gave ${JSON.stringify(result)}`),
    (thrown) => thrown,
  );
  if (error.name !== 'ToolError') throw error;
  return { type: error.type, message: error.message, ...error.advice };
}
