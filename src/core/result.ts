import type { Child } from './children.ts';
import { type Citation, type Evidence, type Judge, judgeOf, keyOf } from './contract.ts';
import type { Status, Wait } from './events.ts';
import { dueEvidence, standingFinding } from './findings.ts';
import type { Usage } from './messages.ts';
import { caveatsOf, proposedChecks } from './receipt.ts';
import type { State } from './state.ts';

export interface EvidenceResult {
  readonly kind: Evidence['kind'];
  readonly subject: string;
  readonly held: boolean;
  /** False where it was not looked at since the last change. `held` is then false too. */
  readonly checked: boolean;
  readonly judge: Judge;
  /** Whether it held before the work, where it was run then. */
  readonly heldBefore?: boolean;
  readonly exitCode?: number;
  readonly output?: string;
  /** The file with more of the output. */
  readonly log?: string;
  readonly citations?: readonly Citation[];
}

export interface ChangedFile {
  readonly path: string;
  readonly change: 'added' | 'changed' | 'removed';
}

export interface Result {
  readonly type: 'result';
  readonly run: string;
  readonly status: Status;
  readonly reason: string;
  readonly answer: string;
  readonly evidence: readonly EvidenceResult[];
  readonly files: readonly ChangedFile[];
  /** The hash of the tracked files as the run left them. Null if it never looked at them. */
  readonly tree: string | null;
  /** What to know about this verdict. */
  readonly caveats: readonly string[];
  /** Checks that the model proposed, and nobody has accepted. */
  readonly proposed: readonly string[];
  /** These two include the children's. */
  readonly steps: number;
  readonly usage: Usage;
  /** Subagents and stages, where it had any. */
  readonly children?: readonly Child[];
  readonly waiting?: Wait;
  /** The folder of the plan, for a run that only plans. */
  readonly plan?: string;
}

export function resultOf(run: string, state: State): Result {
  return {
    type: 'result',
    run,
    ...endOf(state),
    answer: state.answer.trim(),
    evidence: evidenceOf(state),
    files: changedFiles(state),
    tree: state.files.tree ?? null,
    caveats: caveatsOf(state),
    proposed: proposedChecks(state),
    steps: stepsOf(state),
    usage: state.usage,
    ...(state.charter.planning && { plan: state.charter.planning.folder }),
    ...(state.children.size > 0 && { children: [...state.children.values()].map(asReported) }),
  };
}

export function stepsOf({ steps, children }: State): number {
  return children.values().reduce((sum, child) => sum + child.steps, steps);
}

function endOf({ outcome, wait }: State): Pick<Result, 'status' | 'reason' | 'waiting'> {
  if (outcome) return outcome;
  if (!wait) return { status: 'cancelled', reason: 'Its process ended before the run did.' };
  const reason = wait.wait.kind === 'question' ? 'A person must answer.' : 'A person must approve.';
  return { status: 'waiting', reason, waiting: wait.wait };
}

/** A check that both a stage and the run itself have passed is listed once. */
function evidenceOf(state: State): EvidenceResult[] {
  const own = dueEvidence(state).map((evidence) => evidenceResult(state, evidence));
  const isRepeated = ({ kind, subject, held }: EvidenceResult): boolean =>
    held && own.some((one) => one.held && one.kind === kind && one.subject === subject);
  return [...(state.restsOn?.evidence ?? []).filter((one) => !isRepeated(one)), ...own];
}

function evidenceResult(state: State, evidence: Evidence): EvidenceResult {
  const finding = standingFinding(state, evidence);
  const before = state.baseline.get(keyOf(evidence));
  return {
    kind: evidence.kind,
    subject: evidence.subject,
    held: finding?.held ?? false,
    checked: finding !== undefined,
    judge: judgeOf(evidence, state.opinions),
    ...(before && { heldBefore: before.held }),
    ...(finding?.exitCode !== undefined && { exitCode: finding.exitCode }),
    ...(finding?.output && { output: finding.output }),
    ...(finding?.log && { log: finding.log }),
    ...(finding?.citations && { citations: finding.citations }),
  };
}

function changedFiles({ files }: State): ChangedFile[] {
  const byModel = [...files.changed.values()].filter(({ by }) => by === 'run');
  return byModel
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ path, before, after }) => {
      if (before === undefined) return { path, change: 'added' };
      return { path, change: after === undefined ? 'removed' : 'changed' };
    });
}

function asReported({ run, label, steps, usage, status }: Child): Child {
  return { run, label, steps, usage, ...(status && { status }) };
}
