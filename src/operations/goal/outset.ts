/** What a person should know before they leave a goal alone. */

import { isProof } from '../../core/contract.ts';
import type { EventOf } from '../../core/events.ts';
import { count, formatDuration } from '../../core/limits.ts';
import { MOST_IDLE_ROUNDS } from '../../core/rounds.ts';
import type { Config } from '../../settings/config-file.ts';

export function outsetOf(
  { contract, setup, place }: Pick<EventOf<'run.opened'>, 'contract' | 'setup' | 'place'>,
  config: Config,
  isPriced: boolean,
): string[] {
  const { evidence, onChange, stop } = contract;
  const cost = isPriced ? `$${stop.cost}` : "any cost, as the model's price is unknown";
  const waits = [
    ...(setup.autonomy === 'step' ? ['every change and command (autonomy is step)'] : []),
    ...(setup.autonomy === 'guarded' ? ['what leaves the boundaries or is hard to undo'] : []),
    ...(setup.sandbox === false && setup.autonomy === 'guarded'
      ? ['each command not known to be read-only (there is no sandbox)']
      : []),
    ...(config.permissions?.ask ?? []).map((rule) => `the rule ${rule}`),
    ...evidence.filter(({ kind }) => kind === 'human').map(({ subject }) => `"${subject}"`),
  ];
  return [
    `The goal's notes are in ${place.notes}. Limits for all rounds together: ${count(stop.steps, 'step')}, ${formatDuration(stop.time)}, ${cost}. ${MOST_IDLE_ROUNDS} rounds without progress stop it.`,
    waits.length > 0 && `It will wait for your approval of: ${waits.join('; ')}.`,
    ![...evidence, ...onChange].some((one) => isProof(one)) &&
      'No program or person checks this goal, so it ends when the model says so, and is not verified. Add --check COMMAND.',
  ].filter((line) => line !== false);
}
