/** No test can kill a mutant that changes no behaviour. The model may say so, and a person decides. */

import { count, type RunContext } from '../../api.ts';
import type { Mutant } from './mutants.ts';

/** By the subject of the evidence, then by the mutant's id: what the person is shown. */
type Claims = Record<string, Record<string, string>>;

const CLAIMS = 'specs.equivalents';

export function reasonFor({ id }: Mutant, answer: string): string | undefined {
  return new RegExp(`equivalent[ \`*]+${id}[\`*]*[:：][* ]*(\\S.*)`, 'i').exec(answer)?.[1];
}

export function claimEquivalents(
  subject: string,
  mutants: readonly Mutant[],
  run: RunContext,
): Promise<void> {
  const lines = mutants.map((one) => [one.id, `${one.text} (${reasonFor(one, run.answer)})`]);
  return run.record(CLAIMS, { ...claimsOf(run), [subject]: Object.fromEntries(lines) });
}

/** An audit, and no part of the check, so that the wait doesn't cost another run of the tool. */
export async function auditEquivalents(run: RunContext): Promise<string | undefined> {
  const claimed = Object.values(claimsOf(run)).flatMap((claims) => Object.entries(claims));
  if (claimed.length === 0) {
    await run.caveat(CLAIMS);
    return undefined;
  }

  const lines = claimed.map(([, line]) => line);
  const question = `The model says that ${count(lines.length, 'surviving mutant')} can't be killed, since behaviour stays the same. Approve if you agree:`;
  const { approved, by, text } = run.ask({
    key: `equivalent ${claimed
      .map(([id]) => id)
      .toSorted()
      .join(' ')}`,
    kind: 'approval',
    text: [question, ...lines].join('\n  '),
  });
  await run.caveat(
    CLAIMS,
    approved ? `Accepted as equivalent by ${by}: ${lines.join('; ')}.` : undefined,
  );
  if (approved) return undefined;
  const remark = text ? `\nThe user said: ${text}` : '';
  return `Not done: the user does not accept these mutants as equivalent. Kill them with tests.\n${lines.join('\n')}${remark}`;
}

function claimsOf(run: RunContext): Claims {
  return (run.recall(CLAIMS) ?? {}) as Claims;
}
