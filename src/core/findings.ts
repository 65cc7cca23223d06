/** Which evidence is due, and which findings still stand. */

import { type Evidence, type Finding, judgeOf, keyOf } from './contract.ts';
import { digest } from './digest.ts';
import { hasChangedFiles } from './files.ts';
import { type Ground, withoutNoise } from './habits.ts';
import type { State } from './state.ts';

export function dueEvidence({ contract, files, charter }: State): readonly Evidence[] {
  // A plan's evidence is for the work that follows it.
  if (charter.planning) return [];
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

/** The findings that a claim was upheld on stand, even where checks keep rewriting files. */
export function restamped(state: State): State['checked'] {
  const checked = new Map(state.checked);
  for (const evidence of dueEvidence(state)) {
    const finding = checked.get(keyOf(evidence))?.finding;
    if (finding) checked.set(keyOf(evidence), { finding, stamp: stampOf(state, evidence) });
  }
  return checked;
}

export function groundOfFailure(state: State): Ground {
  const failing = dueEvidence(state).flatMap((evidence) => {
    const finding = standingFinding(state, evidence);
    return finding?.held === false && readsAnswer(evidence)
      ? { judge: judgeOf(evidence, state.opinions), finding }
      : [];
  });
  const complaints = failing.map(({ judge, finding }) =>
    judge === 'program' ? withoutNoise(finding.output ?? '') : state.answer,
  );
  // A person may ask for as many new drafts as they like.
  const draft = failing.some(({ judge }) => judge === 'person') ? digest(state.answer) : '';
  const files = state.files.partial ? state.files.epoch : state.files.work;
  return { work: `${files} ${draft}`, complaint: digest(complaints.join('\n')) };
}

function readsAnswer(evidence: Evidence): boolean {
  if (evidence.kind === 'schema' || evidence.kind === 'quotes' || evidence.kind === 'scenarios')
    return evidence.of === undefined;
  return ['mutation', 'plugin'].includes(evidence.kind) || judgeOf(evidence) !== 'program';
}
