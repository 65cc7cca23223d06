import { codeOf, InputError } from '../core/errors.ts';
import type { Journal, Tree } from '../core/ports.ts';
import { type EvidenceResult, resultOf } from '../core/result.ts';
import { Log } from '../runtime/log.ts';
import { recheck } from '../runtime/recheck.ts';
import { Run } from '../runtime/run.ts';
import type { Caller } from './caller.ts';
import { configFor, placeOfRun, withParts } from './prepare.ts';
import { findRun, withStore } from './runs.ts';

export interface Verification {
  readonly run: string;
  readonly held: boolean;
  readonly reason: string;
  readonly evidence: readonly EvidenceResult[];
  /** The tree's hash now. Null where the run never looked at the files. */
  readonly tree: Tree | null;
  readonly treeChanged: boolean;
  /** Empty also where the run's snapshot has been pruned. */
  readonly changedSince: readonly string[];
}

/** A verification is a look, and leaves the run's journal as it was. */
const UNRECORDED: Journal = { append: async () => undefined, release: async () => undefined };

export async function verifyRun(
  name: string,
  options: { trust?: boolean },
  caller: Caller,
): Promise<Verification> {
  const { id, log } = await withStore(caller, async (store) => {
    const { run, status } = await findRun(name, store, caller);
    if (status === 'running')
      throw new InputError(`Run ${run} is still running. Verify it once it has ended.`);
    return { id: run, log: new Log(await store.entries(run)) };
  });

  const { contract, files, charter } = log.state;
  const recorded = resultOf(id, log.state).evidence;
  const setup = { ...log.state.setup, trust: options.trust ?? log.state.setup.trust };
  const place = placeOfRun(id, log.state.place);
  const { config } = await configFor(place, setup.trust, caller);
  const plan = { run: id, place, setup, contract, config, charter, withoutModel: true };

  return withParts(plan, caller, async (parts) => {
    const run = new Run(
      id,
      log,
      { ...parts, journal: UNRECORDED },
      { onProgress: (progress) => caller.onProgress?.(progress) },
    );
    if (caller.signal) run.signal = caller.signal;
    if (files.tree !== undefined) await run.tracker.refresh();

    const tree = run.state.files.tree ?? null;
    const changedSince = await changesBetween(files.tree, run);
    const isWorkIntact =
      tree === (files.tree ?? null) ||
      (changedSince?.every((path) => !files.changed.has(path)) ?? false);
    const outcome = await recheck(run, isWorkIntact ? recorded : []);
    return {
      run: id,
      ...outcome,
      tree,
      treeChanged: tree !== (files.tree ?? null),
      changedSince: changedSince ?? [],
    };
  });
}

async function changesBetween(then: Tree | undefined, run: Run): Promise<string[] | undefined> {
  const now = run.state.files.tree;
  if (then === undefined || now === undefined || then === now) return [];
  try {
    return (await run.workspace.diff(then, now)).map(({ path }) => path);
  } catch (error) {
    if (codeOf(error) === 'SNAPSHOT_GONE') return undefined;
    throw error;
  }
}
