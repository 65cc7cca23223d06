import { codeOf } from '../core/errors.ts';
import type { Author } from '../core/events.ts';
import type { Change, Tree } from '../core/ports.ts';
import type { RunChange } from '../core/state.ts';
import type { Run } from './run.ts';

/** Milliseconds. A scan this quick is also taken before each command. */
const CHEAP_SCAN = 5;

/** Snapshots the workspace around whatever could change it, and journals who changed what. */
export class Tracker {
  readonly #run: Run;
  #queue: Promise<void> = Promise.resolve();
  /** How long the last full scan took. Absent until this process has made one. */
  #scanTime: number | undefined;
  /** A job ran at the last full scan, and may have changed files before it ended. */
  #hadJobs = false;

  constructor(run: Run) {
    this.#run = run;
  }

  /** Records what the run's calls changed, unless that is known already. */
  catchUp(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#isBehind()) await this.#look('run');
    });
  }

  /** Records the workspace as it is now, so that what others changed isn't laid to the run. */
  refresh(): Promise<void> {
    return this.#inTurn(() => this.#look(this.#isBehind() ? 'run' : 'outside'));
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
    return this.#inTurn(async () => {
      if (paths) await this.#look('run', paths);
    });
  }

  afterCheck(): Promise<void> {
    return this.#inTurn(() => this.#look('check'));
  }

  putBack(changes: readonly RunChange[]): Promise<RunChange[]> {
    const failed: RunChange[] = [];
    // Removals first, since a file may have taken a folder's place, or the reverse.
    const inOrder = changes.toSorted(
      (a, b) => Number(Boolean(a.before)) - Number(Boolean(b.before)),
    );
    const done = this.#inTurn(async () => {
      for (const change of inOrder) {
        await this.#run.workspace
          .restore(change.path, change.before)
          .catch(() => failed.push(change));
      }
      await this.#look('run');
    });
    return done.then(() => failed);
  }

  #isBehind(): boolean {
    return this.#run.state.files.unrecorded || this.#hadJobs || this.#run.shell.busy();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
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
      return await this.#run.workspace.diff(from, to);
    } catch (error) {
      if (codeOf(error) === 'SNAPSHOT_GONE') return undefined;
      throw error;
    }
  }
}
