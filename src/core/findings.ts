/** Which evidence is due, and which findings still stand. */

import { type Evidence, type Finding, judgeOf, keyOf } from './contract.ts';
import { digest } from './digest.ts';
import { hasChangedFiles } from './files.ts';
import { withoutNoise } from './habits.ts';
import type { State } from './state.ts';

export function dueEvidence({ contract, files }: State): readonly Evidence[] {
  const all = [...contract.evidence, ...(hasChangedFiles(files) ? contract.onChange : [])];
  return [...new Map(all.map((evidence) => [keyOf(evidence), evidence])).values()];
}

export function stampOf(state: State, evidence: Evidence): string {
  const { epoch } = state.files;
  return readsAnswer(evidence) ? `${epoch} ${digest(state.answer)}` : `${epoch}`;
}

/** The last finding, unless something has run or changed since. */
export function standingFinding(state: State, evidence: Evidence): Finding | undefined {
  const checked = state.checked.get(keyOf(evidence));
  return checked?.stamp === stampOf(state, evidence) ? checked.finding : undefined;
}

/** Two failed claims on the same ground mean that nothing has changed between them. */
export function groundOfFailure(state: State): string {
  const complaints = dueEvidence(state).map((evidence) => {
    const finding = standingFinding(state, evidence);
    if (finding?.held !== false || !readsAnswer(evidence)) return '';
    return judgeOf(evidence) === 'program' ? withoutNoise(finding.output ?? '') : state.answer;
  });
  const work = state.files.partial ? state.files.epoch : state.files.work;
  return digest([work, ...complaints].join('\n'));
}

function readsAnswer(evidence: Evidence): boolean {
  if (evidence.kind === 'schema' || evidence.kind === 'quotes') return evidence.of === undefined;
  return judgeOf(evidence) !== 'program';
}
