/** Ends a round of a goal, and opens the next. The plugin writes the notes and the seed. */

import { keyOf } from '../core/contract.ts';
import { messageOf } from '../core/errors.ts';
import { resultOf } from '../core/result.ts';
import { brokenOf, hasProgressed, idleRounds, MOST_IDLE_ROUNDS } from '../core/rounds.ts';
import { failureReport } from './briefing.ts';
import { pastOf, reopen } from './compact.ts';
import { wordsAndHandoffs } from './facts.ts';
import type { Run } from './run.ts';
import { COMPACTORS, ROUNDS, type Rounds, type Standing } from './slots.ts';
import { takeStock } from './verify.ts';

const IDLE = `Stuck: ${MOST_IDLE_ROUNDS} rounds in a row changed neither the work nor the evidence.`;

export async function turnRound(reason: string, run: Run): Promise<void> {
  const rounds = roundsOf(run);
  const { round, steps } = run.state;
  const hasWorked = round !== undefined && steps > round.steps;
  await (hasWorked ? takeStock(run) : run.tracker.catchUp());
  if (hasWorked && !hasProgressed(round, run.state)) await rounds.whenIdle(run);

  const broken = brokenOf(round?.everHeld ?? [], run.state).map(({ subject }) => subject);
  const objection = run.state.rejection ?? failuresOf(run);
  const isRolledBack = await rollBack(run);

  const standing = await standingOf(run);
  const compactor =
    hasWorked && standing.past.maySpend() ? run.slots.get(COMPACTORS).at(-1) : undefined;
  const summary = await compactor?.summarise(standing.past, run);
  const idle = idleRounds(run.state);
  const ending = { ...standing, reason, summary, objection, broken, isRolledBack, idle };
  const { report, ...seeded } = await rounds.turn(ending, run);
  if (idle >= MOST_IDLE_ROUNDS) {
    return run.append({ type: 'run.closed', status: 'stopped', reason: IDLE });
  }
  await reopen({ reason, round: standing.round + 1, report }, seeded, run);
  if (report) await run.announce?.(report);
}

/** Brings the notes up to date with a run that rests. Whatever becomes of that, its result stands. */
export async function restRound(run: Run): Promise<void> {
  try {
    roundsOf(run).rest(await standingOf(run), run);
  } catch (error) {
    run.show({ type: 'notice', text: `handoff.md was not updated: ${messageOf(error)}` });
  }
}

function roundsOf({ slots }: Run): Rounds {
  const rounds = slots.get(ROUNDS).at(-1);
  if (!rounds) throw new Error('No plugin can lead a goal through its rounds.');
  return rounds;
}

async function standingOf(run: Run): Promise<Standing> {
  const { round, spent } = run.state;
  return {
    round: round?.number ?? 0,
    spent,
    result: resultOf(run.id, run.state),
    past: await pastOf(run),
    words: wordsAndHandoffs(run),
  };
}

function failuresOf({ state: { contract, history } }: Run): string | undefined {
  const failed = [...contract.evidence, ...contract.onChange]
    .flatMap((one) => history.checks.get(keyOf(one)) ?? [])
    .filter(({ finding }) => !finding.held);
  return failed.length > 0 ? failureReport(failed) : undefined;
}

/** Where the user opted in, takes back the changes of a round that broke a check. */
async function rollBack(run: Run): Promise<boolean> {
  const { round, files, charter } = run.state;
  if (!charter.goal?.rollback || !round?.files.tree || !files.tree) return false;
  if (brokenOf(round.held, run.state).length === 0) return false;

  const own = (await run.workspace.diff(round.files.tree, files.tree)).filter(
    ({ path }) => files.changed.get(path) !== round.files.changed.get(path),
  );
  if (own.length === 0) return false;
  const left = await run.putBack(own.map((change) => ({ ...change, by: 'run' })));
  await takeStock(run);
  return left.length === 0;
}
