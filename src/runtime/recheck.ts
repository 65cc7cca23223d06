import type { EvidenceResult } from '../core/result.ts';
import { resultOf } from '../core/result.ts';
import type { Run } from './run.ts';
import { objectionOfAudits, objectionOfPrograms } from './verify.ts';
import { Waiting } from './waiting.ts';

export interface Rechecked {
  /** What the programs or the audits have against it. */
  readonly objection?: string;
  readonly evidence: readonly EvidenceResult[];
}

/**
 * Checks the programs' evidence afresh. Nobody is asked again: `recorded` is the evidence as the
 * run left it, and gives the opinions that still stand.
 */
export async function recheck(run: Run, recorded: readonly EvidenceResult[]): Promise<Rechecked> {
  run.shell.confine(run.boundaries);
  const objection = await objectionTo(run);

  const own = resultOf(run.id, { ...run.state, restsOn: undefined }).evidence;
  const evidence = own.map((now) => {
    if (now.judge === 'program') return now;
    const same = recorded.find(({ kind, subject }) => kind === now.kind && subject === now.subject);
    return (
      same ?? {
        kind: now.kind,
        subject: now.subject,
        judge: now.judge,
        held: false,
        checked: false,
      }
    );
  });
  return { objection, evidence };
}

export function verdictOn(
  evidence: readonly EvidenceResult[],
  objection: string | undefined,
): { held: boolean; reason: string; evidence: readonly EvidenceResult[] } {
  const reason = reasonAgainst(evidence, objection);
  return { held: reason === undefined, reason: reason ?? 'All the evidence holds.', evidence };
}

async function objectionTo(run: Run): Promise<string | undefined> {
  try {
    if ((await objectionOfPrograms(run, 'afresh')) !== undefined)
      return 'The evidence does not hold.';
    return await objectionOfAudits(run);
  } catch (error) {
    if (!(error instanceof Waiting)) throw error;
    return `It needs an approval that nobody has given. The question would be:\n${error.question.text.replace(/^/gm, '  | ')}`;
  }
}

function reasonAgainst(
  evidence: readonly EvidenceResult[],
  objection: string | undefined,
): string | undefined {
  if (objection !== undefined) return objection;
  if (evidence.every(({ judge }) => judge === 'model'))
    return 'The run has no evidence that a program or person checks.';
  if (evidence.every(({ held }) => held)) return undefined;
  return 'A judge or a person has not approved the work as it is now.';
}
