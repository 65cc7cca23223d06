/** Where a pipeline stands. */

import { join } from 'node:path';
import {
  type Change,
  canonical,
  digest,
  type Evidence,
  type Json,
  type Result,
  type RunContext,
} from '../../api.ts';
import { displayPath } from '../../machinery/paths.ts';
import { type Lookup, valueOf } from './conditions.ts';
import { artifactsOf, stampOf } from './files.ts';
import type { Stage } from './format.ts';
import { Ledger } from './ledger.ts';
import type { Item, Plan } from './plan.ts';
import type { PipelinesOptions } from './wiring.ts';

const PROGRESS = 'pipelines.progress';

/** What a stage's gate saw. */
export interface Verdict {
  readonly runs: readonly string[];
  readonly status: Result['status'];
  readonly evidence: Result['evidence'];
  /** Enough for another run to see the evidence hold for itself. */
  readonly proof: { readonly gates: readonly Evidence[]; answer: string; item?: Item };
}

export interface Standing {
  /** `changed`: its work is done, and only its gate is due, such as after an edit of an artifact. */
  status: 'open' | 'passed' | 'skipped' | 'changed';
  /** Each attempt has children of its own. */
  attempt: number;
  /** Counts up when all that the stage did is void. */
  round: number;
  failures: number;
  readonly definition: string;
  /** Why its gate last failed, and why it is being done again. */
  complaint?: string;
  feedback?: string;
  /** The attempt in which its program was let run, unless that is known to have failed. */
  begun?: string;
  answer?: string;
  /** For people, where the answer is a merge of many. */
  summary?: string;
  files?: readonly string[];
  artifacts?: Record<string, string | null>;
  verdict?: Verdict;
}

export interface Progress {
  readonly pipeline: string;
  readonly input: string;
  call: string;
  finished: boolean;
  /** A step is under way. At the start of another, this means that a crash cut it short. */
  working?: boolean;
  /** What the user has said since the start. A child inherits this run's, but no earlier run's. */
  said: string[];
  readonly saidEarlier?: readonly string[];
  readonly stages: Record<string, Standing>;
  /** Snapshots: from before the first stage, and the latest. */
  origin?: string;
  tree?: string;
  unaudited: Change[];
}

export class Course {
  readonly plan: Plan;
  readonly run: RunContext;
  readonly options: PipelinesOptions;
  readonly ledger: Ledger;
  readonly stages: readonly Stage[];
  readonly progress: Progress;

  constructor(plan: Plan, run: RunContext, options: PipelinesOptions) {
    this.plan = plan;
    this.run = run;
    this.options = options;
    this.ledger = new Ledger(plan.folder, options.layout);
    this.stages = plan.groups.flat();
    const own = run.recall(PROGRESS) as Progress | undefined;
    this.progress = own?.call === plan.call ? structuredClone(own) : this.#takeOver();
  }

  #takeOver(): Progress {
    const { name, input, call, folder } = this.plan;
    const earlier = this.ledger.readState() as Progress | undefined;
    if (!earlier || earlier.finished || earlier.input !== this.run.mask(input)) {
      this.ledger.clear();
      return { pipeline: name, input, call, finished: false, said: [], stages: {}, unaudited: [] };
    }
    this.tell(
      `Going on where an earlier run stopped. To start afresh, delete ${folder}/state.json.`,
    );
    if (!earlier.working && this.ledger.isCopyEdited)
      this.tell('state.json has been edited. That passes no gate.');
    for (const standing of Object.values(earlier.stages)) {
      standing.failures = 0;
      if (this.#lacksOnlyApproval(standing)) standing.status = 'changed';
    }
    return { ...earlier, call, saidEarlier: [...earlier.said] };
  }

  #lacksOnlyApproval({ status, artifacts }: Standing): boolean {
    if (status !== 'open' || !artifacts) return false;
    return Object.entries(artifacts).every(([path, then]) => !then || stampOf(path, this.run.cwd));
  }

  of(stage: Stage): Standing {
    const fresh: Standing = { status: 'open', attempt: 1, round: 1, failures: 0, definition: '' };
    return (this.progress.stages[stage.name] ??= { ...fresh, definition: definitionOf(stage) });
  }

  isDue(stage: Stage): boolean {
    return ['open', 'changed'].includes(this.of(stage).status);
  }

  keyOf(stage: Stage): string {
    return `${this.plan.call} ${stage.name} ${this.of(stage).attempt}`;
  }

  /** The stages that have passed, in the groups before this one's. */
  before(stage: Stage): Stage[] {
    const earlier = this.plan.groups.slice(0, this.#groupOf(stage)).flat();
    return earlier.filter((one) => this.of(one).status === 'passed');
  }

  after(stage: Stage): Stage[] {
    return this.plan.groups.slice(this.#groupOf(stage) + 1).flat();
  }

  #groupOf(stage: Stage): number {
    return this.plan.groups.findIndex((group) => group.includes(stage));
  }

  readonly lookup: Lookup = (name) => {
    if (name === 'options') return this.plan.options;
    const stage = this.stages.find((one) => one.name === name);
    const { status, answer } = stage ? this.of(stage) : {};
    if (answer === undefined || status === 'skipped') return undefined;
    if (!stage?.for_each) return valueOf(answer);
    return (valueOf(answer) as { answer?: Json }[]).map((entry) => entry.answer ?? null);
  };

  reopen(stages: readonly Stage[]): void {
    for (const standing of stages.map((stage) => this.of(stage))) {
      const { attempt, round } = standing;
      const undone = { artifacts: undefined, verdict: undefined };
      Object.assign(standing, undone, { status: 'open', attempt: attempt + 1, round: round + 1 });
    }
  }

  /** Looks for what has been edited since the last step: the pipeline itself, or its artifacts. */
  noticeEdits(): void {
    for (const stage of this.stages) {
      const standing = this.of(stage);
      if (standing.definition !== definitionOf(stage)) {
        Object.assign(standing, { definition: definitionOf(stage) });
        this.reopen([stage, ...this.after(stage)]);
      }
      const edited = this.#editedOf(stage);
      if (edited.length === 0 || standing.status !== 'passed') continue;

      this.tell(`${edited.join(', ')} changed since ${stage.name} passed. Checking it again.`);
      const isGone = edited.some((path) => stampOf(path, this.run.cwd) === null);
      standing.status = isGone ? 'open' : 'changed';
      standing.attempt++;
      this.reopen(this.after(stage));
    }
  }

  /** After a crash, a later stage may be who edited a file, so only what was declared counts. */
  #editedOf(stage: Stage): string[] {
    const { cwd } = this.run;
    const declared = this.progress.working ? artifactsOf(stage, this.plan, cwd) : undefined;
    return Object.entries(this.of(stage).artifacts ?? {}).flatMap(([path, then]) => {
      const now = stampOf(path, cwd);
      const counts = now === null || (declared?.includes(path) ?? true);
      return counts && now !== then ? path : [];
    });
  }

  /** From here on, its work is not done over unless it is sent back. */
  deliver(stage: Stage): void {
    const { cwd, root } = this.run;
    const changed = (this.of(stage).files ?? []).map((path) => displayPath(cwd, join(root, path)));
    const paths = [...artifactsOf(stage, this.plan, cwd), ...changed];
    this.of(stage).artifacts = Object.fromEntries(paths.map((path) => [path, null]));
  }

  pass(stage: Stage): void {
    this.deliver(stage);
    Object.assign(this.of(stage), { status: 'passed', feedback: undefined });
    this.tell(`${stage.name}: passed.`);
  }

  /** What later stages have made of an artifact by now is the pipeline's own work, and no edit. */
  async save(): Promise<void> {
    for (const { artifacts = {} } of Object.values(this.progress.stages)) {
      for (const path of Object.keys(artifacts)) artifacts[path] = stampOf(path, this.run.cwd);
    }
    if (canonical(this.progress) !== canonical(this.run.recall(PROGRESS) ?? null))
      await this.run.record(PROGRESS, this.progress as unknown as Json);
    // As the journal has it, with secrets masked.
    this.ledger.writeState(this.run.recall(PROGRESS) as object);
  }

  tell(text: string): void {
    this.run.show({ type: 'notice', text });
  }
}

function definitionOf(stage: Stage): string {
  return digest(canonical(stage));
}
