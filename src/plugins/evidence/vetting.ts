import { canonical, type Finding, type RunContext, type RunEvidence } from '../../api.ts';

/**
 * A check from an untrusted project runs only once a person has approved it. Returns a finding if
 * they strike it from the contract instead.
 */
export async function vet(
  check: RunEvidence,
  unvetted: readonly RunEvidence[],
  run: RunContext,
): Promise<Finding | undefined> {
  const isAmong = (all: readonly object[], one: object): boolean =>
    all.some((other) => canonical(other) === canonical(one));
  const { contract } = run;
  const inQuestion = unvetted.filter((one) => !isAmong(contract.evidence, one));
  if (!isAmong(inQuestion, check)) return undefined;

  const commands = inQuestion.map(({ subject, cwd }) => `  ${subject}${cwd ? ` (in ${cwd})` : ''}`);
  const cause = run.charter.goal ? 'The goal will change' : 'The run changed';
  const text = [
    `${cause} files, which calls for the project's checks. The project is not trusted, so they run only if you approve:`,
    ...commands,
  ].join('\n');
  const answer = run.ask({ key: `checks ${canonical(inQuestion)}`, kind: 'approval', text });
  if (answer.approved) return undefined;

  const onChange = contract.onChange.filter((one) => !isAmong([check], one));
  await run.amend({ ...contract, onChange }, answer.by);
  await run.caveat(
    `denied ${check.subject}`,
    `The project's check \`${check.subject}\` was not run: ${answer.by} denied it.`,
  );
  return { held: false };
}
