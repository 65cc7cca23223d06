import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bash, call, world } from '../support/world.ts';

export const AUTO = ['--autonomy', 'auto'];

export const QUESTION = call('ask_user', { question: 'Go on?' });

/** One reply that waits for a person, with a command behind the question. */
export const askThen = (command) => ({ calls: [...QUESTION.calls, ...bash(command).calls] });

/** Every file below a folder, with its mode and content or the target of its link. */
export function filesIn(folder, prefix = '') {
  const files = {};
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory()) Object.assign(files, filesIn(path, `${prefix}${name}/`));
    else if (stats.isSymbolicLink()) files[prefix + name] = `-> ${readlinkSync(path)}`;
    else files[prefix + name] = `${stats.mode.toString(8)} ${readFileSync(path, 'latin1')}`;
  }
  return files;
}

export async function undoWorld(options) {
  const made = await world(options);
  return {
    ...made,
    files: () => filesIn(made.folder),
    undo: (...args) => made.waymark('undo', 'last', ...args, '--json'),
    fork: (...args) => made.waymark('fork', 'last', ...args, '--json'),
    show: async (run = 'last') => (await made.waymark('show', run, '--json')).result,
  };
}
