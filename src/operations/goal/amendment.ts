/** Adds to task.yaml what the user has added to a goal's contract, for whoever goes on from the folder. */

import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { isSeq, parseDocument } from 'yaml';
import type { Contract } from '../../core/contract.ts';
import { canonical } from '../../core/digest.ts';
import { InputError } from '../../core/errors.ts';
import type { Place } from '../../core/events.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { resolvePath } from '../../machinery/paths.ts';
import type { Run } from '../../runtime/run.ts';
import { readTaskFile } from '../../settings/read.ts';
import { asWritten } from '../handoff-command.ts';

const LISTS: Record<string, (contract: Contract) => readonly unknown[]> = {
  evidence: ({ evidence }) => evidence.map(asWritten),
  constraints: ({ constraints }) => constraints,
  'boundaries.protect': ({ boundaries }) => boundaries.protect,
  'boundaries.network': ({ boundaries }) => boundaries.network,
  'boundaries.services': ({ boundaries }) => boundaries.services,
};

/** The new text of the file, if there is anything to add. */
export async function amendedTask(
  before: Contract,
  after: Contract,
  { taskFile = '', cwd }: Place,
): Promise<string | undefined> {
  const additions = Object.entries(LISTS)
    .map(([key, of]) => ({ path: key.split('.'), added: without(of(before), of(after)) }))
    .filter(({ added }) => added.length > 0);
  if (additions.length === 0) return undefined;
  if (resolvePath(taskFile, '.') !== taskFile)
    throw new InputError(`${taskFile} is behind a link. Make it a real file again, then resume.`);
  // Refuses a faulty file, with the line to mend.
  await readTaskFile(taskFile, cwd);

  const document = parseDocument(readUserText(taskFile));
  for (const { path, added } of additions) {
    if (path.length > 1 && !document.get(path[0])) document.delete(path[0]);
    const known = document.getIn(path);
    const list = isSeq(known) ? known : document.createNode(known ? [known] : []);
    for (const item of without(list.toJSON(), added)) list.add(document.createNode(item));
    document.setIn(path, list);
  }
  return document.toString();
}

/** What a crash left unrecorded is the run's doing, so that is recorded first, and this edit is not. */
export async function replaceTask(text: string, run: Run): Promise<void> {
  await run.tracker.catchUp();
  const { taskFile = '' } = run.state.place;
  const draft = `${taskFile}.tmp`;
  rmSync(draft, { force: true });
  writeFileSync(draft, text, { flag: 'wx' });
  renameSync(draft, taskFile);
  await run.tracker.refresh();
}

function without(known: readonly unknown[], items: readonly unknown[]): unknown[] {
  const keys = new Set(known.map((item) => canonical(item)));
  return items.filter((item) => !keys.has(canonical(item)));
}
