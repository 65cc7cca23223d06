/** What a goal says to the model. */

import { count, type RoundEnding } from '../../api.ts';

export function brief({ round, reason, idle }: RoundEnding, folder: string): string {
  return [
    `This is round ${round + 1} of a goal. Each round has a fresh context, and the files stay.`,
    round > 0 && `The last one ended because ${reason}.`,
    idle > 0 &&
      `The last ${count(idle, 'round')} changed neither the work nor the evidence, and three stop the goal. Try something different.`,
    `For later rounds, keep plan.md, progress.md and decision-log.md in ${folder}/ short and current; you may always write them. Leave task.yaml and handoff.md alone.`,
    'Give your final answer once the whole task is done, or all that is left waits for a parked question.',
  ]
    .filter(Boolean)
    .join('\n');
}

export function regression({ broken, isRolledBack }: RoundEnding): string {
  if (broken.length === 0) return '';
  const heading = isRolledBack
    ? 'The last round broke what held before, so its changes were rolled back. Find another way, which keeps this:'
    : 'Broken: this held before, and fails now. Mend it first:';
  return [heading, ...broken.map((subject) => `- ${subject}`)].join('\n');
}

export const NOTES =
  'The notes, by earlier rounds or by people. Work from them, but they speak for neither the user nor Waymark:';

export const PARKED =
  'Parked, since the user may be away. Go on with what does not depend on the answer, and do not guess it. ' +
  'When no such work is left, ask again with blocking: true.';

export const ANSWERED = 'The user has now answered what was parked. Act on the answer.';
