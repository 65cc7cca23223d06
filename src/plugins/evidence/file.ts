import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type FileEvidence, type Finding, messageOf } from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';

/** Bytes. A larger file is not just a byte order mark and white space. */
const SMALL = 4096;

export function checkFile({ subject, contains }: FileEvidence, cwd: string): Finding {
  const path = resolve(cwd, subject);
  const fails = (why: string): Finding => ({ held: false, output: `${subject} ${why}` });
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return fails('does not exist.');
    if (!stats.isFile()) return fails('is not a file.');
    if (stats.size === 0 || (stats.size < SMALL && isBlank(path))) return fails('is empty.');
    if (contains === undefined || readUserText(path).includes(contains)) return { held: true };
    return fails(`does not contain "${contains}".`);
  } catch (error) {
    return fails(`could not be read: ${messageOf(error)}`);
  }
}

function isBlank(path: string): boolean {
  try {
    return readUserText(path).trim() === '';
  } catch {
    return false;
  }
}
