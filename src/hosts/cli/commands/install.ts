import { installLocal } from '../../../compose.ts';
import { InputError } from '../../../core/errors.ts';
import { surroundingsOf } from '../../../operations/caller.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, print, tell } from '../output.ts';

export async function install({ words: [part = ''] }: Arguments): Promise<number> {
  if (part !== 'local' && !part.startsWith('local/')) {
    throw new InputError(`There is no optional part "${part}". The parts are: local, local/MODEL.`);
  }
  const console = new Console();
  // Running this command is the consent. What will be fetched, and its size, is still stated.
  const consent = async (question: string): Promise<boolean> => {
    tell(`${harmless(question)} yes`);
    return true;
  };
  const model = part === 'local' ? undefined : part;
  await installLocal({ ...surroundingsOf(console), consent }, model).finally(() => console.close());
  print(`${harmless(part)} is installed.`);
  return 0;
}
