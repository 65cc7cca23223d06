import { count, digest, formatDuration, type RoundEnding, type RunContext } from '../../api.ts';
import type { TaskFolder } from './folder.ts';
import { parkedIn } from './questions.ts';

const KEY = 'goal.reported';

/** For a person, and only where the evidence, the set of changed files or the questions are new. */
export async function reportOf(
  { round, result, spent, broken, isRolledBack }: RoundEnding,
  folder: TaskFolder,
  run: RunContext,
): Promise<string | undefined> {
  const { evidence, files } = result;
  const lines = [
    ...evidence.map(({ subject, held }) => {
      if (broken.includes(subject)) return `${isRolledBack ? 'rolled back' : 'broken'}: ${subject}`;
      return `${held ? 'holds' : 'open'}: ${subject}`;
    }),
    ...parkedIn(run).map((text) => `parked question: ${text}`),
  ];
  const state = digest(JSON.stringify([lines, files]));
  if (state === run.recall(KEY)) return undefined;
  await run.record(KEY, state);
  if (round === 0) return undefined;

  const cost = result.usage.cost === null ? [] : [`$${spent.cost.toFixed(2)}`];
  const used = [count(spent.steps, 'step'), formatDuration(spent.time), ...cost].join(', ');
  return [
    `Progress after round ${round}: ${count(files.length, 'file')} changed (${used})`,
    ...lines,
    'To wait, do nothing.',
    `To step in, edit the notes in ${folder.name}, or interrupt and: waymark resume ${run.id} "MESSAGE"`,
    `To accept the work as it is, unverified, interrupt. The files stay: waymark show ${run.id}`,
  ].join('\n');
}
