import { type Evidence, keyOf } from '../core/contract.ts';
import { fromWaymark } from '../core/wording.ts';
import { kindOf } from './briefing.ts';
import type { Run } from './run.ts';

/** Evidence only ever makes a contract stricter. What could never hold throws `InputError`. */
export async function requireEvidence(
  evidence: readonly Evidence[],
  by: string,
  run: Run,
): Promise<void> {
  const known = new Set(run.contract.evidence.map(keyOf));
  const added = evidence.filter((one) => !known.has(keyOf(one)));
  if (added.length === 0) return;

  const lines = [`Because of ${by}, Waymark also checks that:`];
  for (const one of added) lines.push(`- ${await kindOf(one, run.slots).describe(one, run.cwd)}`);
  const contract = { ...run.contract, evidence: [...run.contract.evidence, ...added] };
  await run.append(
    { type: 'contract.amended', contract, by },
    { type: 'note.added', topic: 'contract', text: fromWaymark(lines.join('\n')) },
  );
}
