import { codeOf } from '../core/errors.ts';
import type { Author, Event } from '../core/events.ts';
import type { Change, Tree } from '../core/ports.ts';
import { isNote } from '../core/rounds.ts';
import type { RunChange } from '../core/state.ts';
import type { Run } from './run.ts';
import { AFTER_WRITE, BEFORE_WRITE, type ClearedCall } from './slots.ts';

/** Milliseconds. A scan this quick is also taken before each command. */
const CHEAP_SCAN = 5;

/** Stands for writes that no call's end marks: a job's, or those of a command that was cut short. */
const UNATTENDED: ClearedCall = { touches: [], approved: false };

/** Stands for work beside the calls, which could change any file. */
const BESIDE: ClearedCall = { touches: [{ kind: 'send', target: 'hook' }], approved: false };

/** Snapshots the workspace around whatever could change it, and journals who changed what. */
export class Tracker {
  readonly #run: Run;
  #queue: Promise<unknown> = Promise.resolve();
  #watches: Promise<unknown> = Promise.resolve();
  /** How long the last full scan took. Absent until this process has made one. */
  #scanTime: number | undefined;
  /** A job has run since the last full scan began, and may have changed files before it ended. */
  #hadJobs = false;
  #isReporting = false;

  constructor(run: Run) {
    this.#run = run;
  }

  /** Records what the run's calls changed, unless that is known already. */
  async catchUp(): Promise<void> {
    await this.#reportUnattended();
    return this.#inTurn(async () => {
      if (this.#isBehind()) await this.#look('run');
    });
  }

  /** Records the workspace as it is now, so that what others changed isn't laid to the run. */
  async refresh(): Promise<void> {
    await this.#reportUnattended();
    return this.#inTurn(() => this.#look(this.#isBehind() ? 'run' : 'outside'));
  }

  /** With a job left from before a rest, what changed meanwhile would be laid to the run. */
  async takeOver(): Promise<void> {
    const { shell, state } = this.#run;
    if (shell.busy() && !state.files.unrecorded) await this.#inTurn(() => this.#look('outside'));
  }

  /** `paths` are the files that the call names; without them it could change any. */
  beforeCall(paths?: readonly string[]): Promise<void> {
    return this.#inTurn(async () => {
      const isFirst = this.#scanTime === undefined;
      if (this.#isBehind()) await this.#look('run');
      else if (isFirst || (!paths && (this.#scanTime ?? 0) < CHEAP_SCAN))
        await this.#look('outside');
      if (paths) await this.#look('outside', paths);
    });
  }

  /** A command's changes are left for `catchUp`, which hides behind the model's own time. */
  afterCall(paths?: readonly string[]): Promise<void> {
    this.#hadJobs ||= this.#run.shell.busy();
    return this.#inTurn(async () => {
      if (paths) await this.#look('run', paths);
    });
  }

  /** For work beside the calls. Unless it protects files, a run without a snapshot pays for none. */
  around<Value>(work: () => Promise<Value>): Promise<Value> {
    const { boundaries, state } = this.#run;
    if (boundaries.protect.length === 0)
      return state.files.tree === undefined ? work() : this.#recorded(work);
    // One at a time, since the first to finish would end the watch for all.
    const done = this.#watches.then(() => this.#watched(work));
    this.#watches = done.catch(() => undefined);
    return done;
  }

  async #watched<Value>(work: () => Promise<Value>): Promise<Value> {
    const run = this.#run;
    try {
      return await this.#recorded(async () => {
        for (const hook of run.slots.get(BEFORE_WRITE)) await hook(run, BESIDE);
        return work();
      });
    } finally {
      for (const hook of run.slots.get(AFTER_WRITE)) await hook(run, BESIDE);
    }
  }

  async #recorded<Value>(work: () => Promise<Value>): Promise<Value> {
    await this.refresh();
    try {
      return await work();
    } finally {
      await this.#inTurn(() => this.#look('run'));
    }
  }

  afterCheck(): Promise<void> {
    return this.#inTurn(() => this.#look('check'));
  }

  /** Earlier findings no longer stand afterwards, unless every change is given as a check's. */
  putBack(changes: readonly RunChange[]): Promise<RunChange[]> {
    return this.#inTurn(async () => {
      const earlier = this.#run.state.files.changed;
      if (this.#isBehind()) await this.#look('run');
      const { restoreAll } = await import('../machinery/restore-all.ts');
      const failed = await restoreAll(changes, this.#run.workspace);
      await this.#recordPutBack(changes, new Map([...earlier, ...this.#run.state.files.changed]));
      return failed;
    });
  }

  /** Takes each change off its author's account, so that putting it back is nobody's work. */
  async #recordPutBack(
    changes: readonly RunChange[],
    known: ReadonlyMap<string, RunChange>,
  ): Promise<void> {
    const previous = this.#run.state.files.tree;
    const paths = changes.map(({ path }) => path);
    const tree = await this.#run.workspace.snapshot(previous, paths);
    if (previous === undefined || tree === previous) return;

    const undone = (await this.#diff(previous, tree)) ?? [];
    const mover = changes.every(({ by }) => by === 'check') ? 'check' : 'outside';
    const events: Event[] = [{ type: 'tree.recorded', tree, by: mover, changes: [] }];
    for (const by of ['run', 'check'] as const) {
      const own = undone.filter(({ path }) => known.get(path)?.by === by);
      if (own.length > 0) events.push({ type: 'tree.recorded', tree, by, changes: own });
    }
    await this.#run.append(...events);
  }

  /** So `afterWrite` also hears of a job, an interruption, or a process that died before this one. */
  async #reportUnattended(): Promise<void> {
    const run = this.#run;
    const isResumed = this.#scanTime === undefined && run.state.files.tree !== undefined;
    const isDue = isResumed || this.#hadJobs || run.shell.busy() || run.signal.aborted;
    if (!isDue || this.#isReporting) return;
    this.#isReporting = true;
    try {
      for (const hook of run.slots.get(AFTER_WRITE)) await hook(run, UNATTENDED);
    } finally {
      this.#isReporting = false;
    }
  }

  #isBehind(): boolean {
    return this.#run.state.files.unrecorded || this.#hadJobs || this.#run.shell.busy();
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #look(by: Author, only?: readonly string[]): Promise<void> {
    const { tree: previous, unrecorded, partial: wasPartial } = this.#run.state.files;
    const { tree, partial } = await this.#snapshot(previous, only);
    if (tree === previous && !unrecorded && partial === wasPartial) return;

    const isOwn = by !== 'outside' && previous !== undefined && tree !== previous;
    const changes = isOwn ? await this.#diff(previous, tree) : [];
    await this.#run.append({
      type: 'tree.recorded',
      tree,
      by,
      changes: changes ?? [],
      ...((partial || !changes) && { partial: true }),
    });
  }

  async #snapshot(
    previous: Tree | undefined,
    only?: readonly string[],
  ): Promise<{ tree: Tree; partial: boolean }> {
    const { workspace, ports, state } = this.#run;
    if (only)
      return { tree: await workspace.snapshot(previous, only), partial: state.files.partial };
    this.#hadJobs = this.#run.shell.busy();
    const began = ports.now();
    try {
      return { tree: await workspace.snapshot(previous), partial: state.files.partial };
    } catch (error) {
      if (codeOf(error) !== 'WORKSPACE_TOO_LARGE') throw error;
      return { tree: await workspace.snapshot(previous, []), partial: true };
    } finally {
      this.#scanTime = ports.now() - began;
    }
  }

  /** Undefined where the earlier snapshot has been pruned. */
  async #diff(from: Tree, to: Tree): Promise<Change[] | undefined> {
    try {
      const changes = await this.#run.workspace.diff(from, to);
      return changes.filter(({ path }) => !isNote(path, this.#run.state.place));
    } catch (error) {
      if (codeOf(error) === 'SNAPSHOT_GONE') return undefined;
      throw error;
    }
  }
}
