import { goOn } from '../../../operations/go-on.ts';
import type { Arguments } from '../command.ts';
import { follow, taskOptions } from '../headless.ts';
import { readPipedInput } from '../piped-input.ts';

export async function resume(given: Arguments): Promise<number> {
  const [name = '', ...words] = given.words;
  const options = {
    ...taskOptions(given),
    message: words.join(' '),
    material:
      words.length > 0 && !given.has('approve') && !given.has('deny')
        ? await readPipedInput(given.has('stdin'))
        : undefined,
    givenAt: Date.now() - process.uptime() * 1000,
    answer: given.one('answer'),
    approve: given.has('approve'),
    always: given.has('always'),
    later: given.has('no-start'),
    accept: given.has('accept'),
    compact: given.has('compact'),
    deny: given.has('deny'),
    wait: given.one('wait'),
  };
  return follow(given, (caller) => goOn(name, options, caller));
}
