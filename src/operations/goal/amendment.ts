/** Adds to task.yaml what the user has added to a goal's contract, for whoever goes on from the folder. */

import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { isSeq, parseDocument } from 'yaml';
import type { Contract } from '../../core/contract.ts';
import { canonical } from '../../core/digest.ts';
import { InputError } from '../../core/errors.ts';
import type { Place } from '../../core/events.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { readTaskFile } from '../../settings/read.ts';
import { asWritten } from '../handoff-command.ts';

const LISTS: Record<string, (contract: Contract) => readonly unknown[]> = {
  evidence: ({ evidence }) => evidence.map(asWritten),
  constraints: ({ constraints }) => constraints,
  'boundaries.protect': ({ boundaries }) => boundaries.protect,
  'boundaries.network': ({ boundaries }) => boundaries.network,
  'boundaries.services': ({ boundaries }) => boundaries.services,
};

export async function addToTaskFile(
  before: Contract,
  after: Contract,
  { taskFile = '', cwd }: Place,
): Promise<void> {
  const additions = Object.entries(LISTS)
    .map(([key, of]) => ({ path: key.split('.'), added: without(of(before), of(after)) }))
    .filter(({ added }) => added.length > 0);
  if (additions.length === 0) return;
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
  const draft = `${taskFile}.tmp`;
  rmSync(draft, { force: true });
  writeFileSync(draft, document.toString(), { flag: 'wx' });
  renameSync(draft, taskFile);
}

function without(known: readonly unknown[], items: readonly unknown[]): unknown[] {
  const keys = new Set(known.map((item) => canonical(item)));
  return items.filter((item) => !keys.has(canonical(item)));
}
