import { InputError } from '../../../core/errors.ts';
import { chooseModel } from '../../../operations/setup/walk.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { LineInterview } from '../line-interview.ts';

export async function setup(given: Arguments): Promise<number> {
  const console = new Console();
  const interview = new LineInterview();
  try {
    if (await chooseModel({ baseUrl: given.one('base-url') }, interview, console)) return 0;
    throw new InputError('No model was chosen, and the config is as it was.');
  } finally {
    interview.close();
    console.close();
  }
}
