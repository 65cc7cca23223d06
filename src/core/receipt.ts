import { isProof, keyOf } from './contract.ts';
import { dueEvidence, standingFinding } from './findings.ts';
import type { State } from './state.ts';

/** What a plugin had to say about the verdict. These are shown with it. */
export function caveatsOf({ caveats }: State): string[] {
  return Object.values(caveats).filter((text) => text !== undefined);
}

/** All that a reader might take the verdict to cover, and that it doesn't. */
export function notChecked(state: State): string[] {
  const { contract, files, setup } = state;
  const due = dueEvidence(state);
  const dueKeys = new Set(due.map(keyOf));
  const hasProof = due.some((one) => isProof(one, state.opinions));
  return [
    hasProof
      ? 'Whatever the task asks beyond this evidence.'
      : 'The result: no program or person checked it.',
    ...contract.constraints.map((text) => `The constraint "${text}": the model was only told.`),
    ...due
      .filter((one) => !standingFinding(state, one))
      .map(({ subject }) => `${subject}: not looked at since the last change.`),
    ...contract.onChange
      .filter((one) => !dueKeys.has(keyOf(one)))
      .map(({ subject }) => `${subject}: not due, as no file changed.`),
    ...proposedChecks(state).map(
      (subject) => `${subject}: proposed by the model, and not accepted.`,
    ),
    ...(files.partial
      ? ['Which files commands changed: the workspace could not be tracked in full.']
      : []),
    ...(setup.sandbox === false
      ? ['What commands did outside the workspace: the sandbox was off.']
      : []),
    ...caveatsOf(state),
  ];
}

export function proposedChecks({ proposed, contract }: State): string[] {
  const accepted = new Set(contract.evidence.map(keyOf));
  return [
    ...new Set(proposed.filter((one) => !accepted.has(keyOf(one))).map(({ subject }) => subject)),
  ];
}
