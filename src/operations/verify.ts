import { canonical } from '../core/digest.ts';
import { codeOf, InputError } from '../core/errors.ts';
import type { Journal, Tree } from '../core/ports.ts';
import { type EvidenceResult, resultOf } from '../core/result.ts';
import { isNote } from '../core/rounds.ts';
import { Log } from '../runtime/log.ts';
import { type Rechecked, recheck, verdictOn } from '../runtime/recheck.ts';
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
export const UNRECORDED: Journal = {
  append: async () => undefined,
  release: async () => undefined,
};

export function verifyRun(
  name: string,
  options: { trust?: boolean },
  caller: Caller,
): Promise<Verification> {
  return withStore(caller, async (store) => {
    const { run: id, status } = await findRun(name, store, caller);
    if (status === 'running')
      throw new InputError(`Run ${id} is still running. Verify it once it has ended.`);
    const log = new Log(await store.entries(id));
    const { restsOn, handed, charter } = log.state;
    const { isWorkIntact, ...own } = await verifyOne(id, log, options, caller);

    const seen: Verification['evidence'][number][] = [];
    const objections = handed && !charter.parent ? ['Its stages have not all passed.'] : [];
    for (const child of restsOn?.evidence.length ? [...(restsOn.others ?? []), restsOn.run] : []) {
      const its = new Log(await store.entries(child));
      const { objection, evidence } = await verifyOne(child, its, options, caller, isWorkIntact);
      seen.push(...evidence);
      if (objection !== undefined) objections.push(objection);
    }
    const { objection, ...about } = own;
    const evidence = [
      ...new Map([...seen, ...own.evidence].map((one) => [canonical(one), one])).values(),
    ];
    return { run: id, ...about, ...verdictOn(evidence, objection ?? objections[0]) };
  });
}

/** One run's own evidence. An opinion stands only while the work, its parent's too, is intact. */
async function verifyOne(
  id: string,
  log: Log,
  options: { trust?: boolean },
  caller: Caller,
  isParentIntact = true,
): Promise<Omit<Verification, 'run' | 'held' | 'reason'> & Rechecked & { isWorkIntact: boolean }> {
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
    const treeChanged = tree !== (files.tree ?? null) && changedSince?.length !== 0;
    const isWorkIntact =
      !treeChanged || (changedSince?.every((path) => !files.changed.has(path)) ?? false);
    const outcome = await recheck(run, isWorkIntact && isParentIntact ? recorded : []);
    return {
      ...outcome,
      isWorkIntact,
      tree,
      treeChanged,
      changedSince: changedSince ?? [],
    };
  });
}

async function changesBetween(then: Tree | undefined, run: Run): Promise<string[] | undefined> {
  const now = run.state.files.tree;
  if (then === undefined || now === undefined || then === now) return [];
  try {
    const paths = (await run.workspace.diff(then, now)).map(({ path }) => path);
    return paths.filter((path) => !isNote(path, run.state.place));
  } catch (error) {
    if (codeOf(error) === 'SNAPSHOT_GONE') return undefined;
    throw error;
  }
}
