/** The files that a piece of evidence is about. */

import { resolve } from 'node:path';
import { codeOf, type RunContext } from '../../api.ts';
import { decodeText } from '../../machinery/encoding.ts';
import { matchExactly } from '../../machinery/globs.ts';
import { displayPath } from '../../machinery/paths.ts';

export interface Scoped {
  /** From the run's folder. */
  readonly file: string;
  /** Its text before the work. Empty where all of the file counts. */
  readonly before: () => Promise<string>;
}

/** Files that git ignores are never among them. */
export async function filesInScope(
  { subject, changed }: { readonly subject: string; readonly changed?: boolean },
  run: RunContext,
): Promise<Scoped[]> {
  const matches = matchExactly([subject], run.cwd);
  const now = await run.workspace.list(await run.workspace.snapshot());
  const earlier = changed ? await versionsBefore(now, run) : new Map<string, string>();
  const textOf = async (version: string | undefined): Promise<string> => {
    const bytes = version === undefined ? undefined : await run.workspace.read(version);
    return (bytes && decodeText(bytes)?.text) ?? '';
  };
  return [...now.keys()]
    .filter((path) => earlier.get(path) !== now.get(path) && matches(resolve(run.root, path)))
    .toSorted()
    .map((path) => ({
      file: displayPath(run.cwd, resolve(run.root, path)),
      before: () => textOf(earlier.get(path)),
    }));
}

async function versionsBefore(
  now: ReadonlyMap<string, string>,
  run: RunContext,
): Promise<ReadonlyMap<string, string | undefined>> {
  const { since } = run.charter;
  if (since === undefined) {
    const own = (await run.changes()).map(({ path, before }) => [path, before] as const);
    return new Map<string, string | undefined>([...now, ...own]);
  }
  try {
    return await run.workspace.list(since);
  } catch (error) {
    if (codeOf(error) !== 'SNAPSHOT_GONE') throw error;
    const text = 'The snapshot from before the work is gone, so every file counts as changed.';
    await run.caveat('specs.since', text);
    return new Map();
  }
}
