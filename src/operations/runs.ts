/** Finds and reads runs, without holding them. */

import { chooseStore } from '../compose.ts';
import { InputError } from '../core/errors.ts';
import type { RunSummary, Store } from '../core/ports.ts';
import { placeOf } from '../settings/places.ts';
import { type Caller, notice } from './caller.ts';

export async function withStore<Value>(
  caller: Caller,
  work: (store: Store) => Promise<Value>,
): Promise<Value> {
  const store = await chooseStore(caller.env, (text) => notice(caller, text));
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

export function listRuns(
  caller: Caller,
  query: { all: boolean; limit: number },
): Promise<RunSummary[]> {
  const workspace = query.all ? undefined : placeOf(caller.cwd).workspace;
  return withStore(caller, (store) => store.list({ workspace, limit: query.limit }));
}

/** `name` is an id, an unambiguous prefix of one, or `last`. */
export async function findRun(name: string, store: Store, caller: Caller): Promise<RunSummary> {
  if (name === 'last') {
    const { workspace } = placeOf(caller.cwd);
    const [last] = await store.list({ workspace, limit: 1 });
    if (last) return last;
    throw new InputError(
      `There is no run in ${workspace} yet. \`waymark runs --all\` lists those of other folders.`,
    );
  }

  const matches =
    name === '' ? [] : await store.list({ prefix: name.toLowerCase(), limit: 10_000 });
  const exact = matches.find(({ run }) => run === name.toLowerCase());
  if (exact) return exact;
  const [match] = matches;
  if (!match) throw new InputError(`There is no run "${name}". \`waymark runs\` lists them.`);
  if (matches.length === 1) return match;
  const ids = matches
    .slice(0, 6)
    .map(({ run }) => run)
    .join(', ');
  throw new InputError(`More than one run begins with "${name}": ${ids}. Give more of the id.`);
}
