import { count } from '../../../core/limits.ts';
import { type Verification, verifyRun } from '../../../operations/verify.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { EXIT_CODES, interruption } from '../headless.ts';
import { harmless, paintFor, print, printJson, STDOUT } from '../output.ts';
import { describeEvidence, someOf } from '../verdict.ts';

export async function verify(given: Arguments): Promise<number> {
  const signal = interruption();
  const console = new Console({ signal });
  try {
    const report = await verifyRun(
      given.words[0] ?? '',
      { trust: given.has('trust') || undefined },
      console,
    );
    console.close();
    if (given.has('json')) printJson(report);
    else print(describe(report));
    return EXIT_CODES[report.held ? 'verified' : 'stopped'];
  } catch (error) {
    console.close();
    if (signal.aborted) return EXIT_CODES.cancelled;
    throw error;
  }
}

function describe(report: Verification): string {
  const paint = paintFor(STDOUT);
  const verdict = report.held ? paint('green', 'holds') : paint('red', 'does not hold');
  return [
    `${verdict}: ${harmless(report.reason)}`,
    ...report.evidence.flatMap((evidence) =>
      describeEvidence({ ...evidence, heldBefore: undefined }, paint),
    ),
    ...describeTree(report),
  ].join('\n');
}

function describeTree({ run, tree, treeChanged, changedSince }: Verification): string[] {
  if (tree === null) return [];
  if (!treeChanged) return [`  The files are as run ${run} left them.`];
  const files =
    changedSince.length > 0
      ? `, in ${count(changedSince.length, 'file')}: ${someOf(changedSince)}`
      : '.';
  return [`  The tree has changed since run ${run}${files}`];
}
