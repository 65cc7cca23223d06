import { join } from 'node:path';
import { writeFiles } from '../support/scratch.ts';

export const SHOUT = `export default (host) => {
  host.tool({ name: 'shout', description: 'Upper-cases text.', permission: 'read-only',
    input: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    run: ({ text }) => text.toUpperCase() });
};
`;

/** A plugin with one tool, which gives the value of an expression. */
export const toolPlugin = (name, expression, head = '') => `${head}
export default (host, options) => {
  host.tool({ name: '${name}', description: 'A tool.', permission: 'read-only', run: () => ${expression} });
};
`;

/** What was new to the model in each request after the first. */
export const heard = ({ requests }) => requests.slice(1).map(({ last }) => last);

export const putHome = ({ home }, files) => writeFiles(join(home, '.waymark'), files);

/** A reply of the script, before which something happens. */
export const after = (effect, reply) => async () => {
  await effect();
  return reply;
};

export function isAlive(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}
