/** The user's consent to a pack's code. It is kept in Waymark's home, and ends when the code changes. */

import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../core/digest.ts';
import { InputError } from '../../core/errors.ts';
import { entriesOf, orNothing, statOf, textOf } from '../disk.ts';
import { writePrivately } from '../private-file.ts';

export const MOST_FILES = 10_000;

/** In an installed pack: its entry of the lock file as it was installed, which tells edits from updates. */
export const RECEIPT = '.installed.json';

/** What git and programs leave in a folder. It is no part of a pack. */
export const LITTER = /^(\.git|node_modules|__pycache__|\.venv|\.DS_Store)$/;

export function hasConsent(home: string, root: string): boolean {
  const given = textOf(consentPath(home, root));
  return given !== '' && given === orNothing(() => consentTo(home, root));
}

export function giveConsent(home: string, root: string): void {
  writePrivately(consentPath(home, root), consentTo(home, root));
}

export function dropConsent(home: string, root: string): void {
  rmSync(consentPath(home, root), { force: true });
}

/** A hash of all in a folder that could run. Files are read only if one has been touched. */
export function fingerprintOf(home: string, root: string): string {
  const files = stampedFiles(root);
  const stamp = sha256(JSON.stringify([root, files]));
  const cache = join(home, 'cache', 'packs', digest(root));
  const [known, earlier] = textOf(cache).split(' ');
  if (known === stamp && earlier) return earlier;

  const hashes = files.flatMap(([name]) => {
    if (name === `./${RECEIPT}`) return [];
    const code = codeIn(name, readFileSync(join(root, name)));
    return code === undefined ? [] : [name, sha256(code)];
  });
  const fingerprint = sha256(JSON.stringify(hashes));
  orNothing(() => writePrivately(cache, `${stamp} ${fingerprint}`));
  return fingerprint;
}

export function sha256(content: string | Buffer): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', content);
}

/** Links are followed, since it is what they lead to that runs. */
export function stampedFiles(root: string): [name: string, stamp: string][] {
  const files: [string, string][] = [];
  const entered = new Set<string>();
  const queue = ['.'];
  for (const name of queue) {
    if (queue.length > 2 * MOST_FILES)
      throw new InputError(`${root} holds too many files to be trusted. The limit is 10,000.`);
    const path = join(root, name);
    const stats = statOf(path);
    if (stats?.isFile()) files.push([name, `${stats.ino} ${stats.size} ${stats.ctimeMs}`]);
    if (!stats?.isDirectory() || entered.has(realpathSync(path))) continue;
    entered.add(realpathSync(path));
    const names = entriesOf(path).map((entry) => entry.name);
    for (const inner of names.sort()) if (!LITTER.test(inner)) queue.push(`${name}/${inner}`);
  }
  return files;
}

/** Prose may be edited freely. Of Markdown, only the front matter and `!` commands can run. */
function codeIn(name: string, bytes: Buffer): string | Buffer | undefined {
  if (!/\.md$/i.test(name) || bytes.includes(0) || bytes.includes('```!')) return bytes;
  const text = bytes.toString('latin1');
  if (!/^.{0,4}\W*---/.test(text) && !text.includes('!`')) return undefined;
  const front = /^\W*?---[\s\S]*?\n---\r?\n/.exec(text)?.[0];
  const commands = text.split('\n').filter((line) => line.includes('!`'));
  return front === undefined ? bytes : [front, ...commands].join('\n');
}

function consentTo(home: string, root: string): string {
  return JSON.stringify({ version: 1, root, fingerprint: fingerprintOf(home, root) });
}

function consentPath(home: string, root: string): string {
  return join(home, 'consents', `${digest(root)}.json`);
}
