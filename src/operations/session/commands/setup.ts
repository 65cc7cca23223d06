import { DEFAULT_LIMITS } from '../../../core/contract.ts';
import { InputError } from '../../../core/errors.ts';
import type { Autonomy } from '../../../core/events.ts';
import { AUTONOMIES } from '../../../machinery/values.ts';
import { setupOf } from '../../../settings/contract.ts';
import { requirePrice, withParts } from '../../prepare.ts';
import type { Conversation } from '../conversation.ts';
import type { Command } from './command.ts';

const AUTONOMY: Readonly<Record<Autonomy, string>> = {
  step: 'asks before each change and each command that could make one',
  guarded: 'works freely in the workspace, and asks before what is risky',
  auto: 'does what is risky within the boundaries, and refuses to leave them',
};

export const SETUP_COMMANDS: readonly Command[] = [
  {
    name: 'model',
    hint: '[PROVIDER/ID [URL]]',
    summary: 'Show or change the model',
    when: 'steer',
    run: (input, talk) => (input ? changeModel(input, talk) : showModel(talk)),
  },
  {
    name: 'autonomy',
    hint: '[LEVEL]',
    summary: 'Show or change when it asks: step, guarded or auto',
    when: 'steer',
    run: changeAutonomy,
  },
];

async function showModel({ thread, caller, front }: Conversation): Promise<void> {
  const { model, baseUrl } = (await thread.terms(caller)).setup;
  const now = model
    ? `The model is ${model}${baseUrl ? ` at ${baseUrl}` : ''}.`
    : 'No model is named, so the first message looks for one.';
  front.tell(`${now} To change it: /model PROVIDER/ID [URL]`);
}

async function changeModel(input: string, talk: Conversation): Promise<void> {
  const { thread, caller } = talk;
  const [model = '', url, ...rest] = input.split(/\s+/);
  if (rest.length > 0)
    throw new InputError('Give a model and at most an address: /model PROVIDER/ID [URL]');
  const terms = await thread.terms(caller);
  const { autonomy, sandbox, trust } = terms.setup;
  // The config's model comes back with the address and the window that were written for it.
  const isConfigured = model === terms.config.model && model !== terms.setup.model;
  const before = isConfigured ? terms.config : terms.setup;
  const setup = { ...setupOf(before, { model, baseUrl: url, autonomy, sandbox, trust }), model };
  // Opened once, so that a wrong name or a missing key is refused here, and the old model stays.
  const plan = { ...terms, run: thread.run ?? 'unsent', setup };
  await withParts(plan, caller, async (parts) => {
    if (terms.contract.stop.cost !== DEFAULT_LIMITS.cost) requirePrice(parts, model);
    thread.window = parts.window;
  });
  thread.options = { ...thread.options, ...setup };
  talk.front.tell(`The model is now ${model}.`);
}

async function changeAutonomy(
  input: string,
  { thread, caller, front }: Conversation,
): Promise<void> {
  if (input === '') {
    const { autonomy } = (await thread.terms(caller)).setup;
    const levels = Object.entries(AUTONOMY).map(
      ([name, meaning]) => `${name === autonomy ? '*' : ' '} ${name.padEnd(8)} ${meaning}`,
    );
    return front.tell([...levels, 'To change it: /autonomy LEVEL'].join('\n'));
  }
  const autonomy = AUTONOMIES.find((name) => name === input.toLowerCase());
  if (!autonomy)
    throw new InputError(`/autonomy takes one of ${AUTONOMIES.join(', ')}, not "${input}".`);
  thread.options = { ...thread.options, autonomy };
  front.tell(`Autonomy is now ${autonomy}: it ${AUTONOMY[autonomy]}.`);
}
