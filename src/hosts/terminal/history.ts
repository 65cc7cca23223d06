/** What was typed in a workspace, for the Up key. Whatever goes wrong with it costs only the history. */

import { join } from 'node:path';
import { digest } from '../../core/digest.ts';
import { isObject, type Json } from '../../core/json.ts';
import { orNothing, textOf } from '../../machinery/disk.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import { findSecrets } from '../../machinery/secrets.ts';
import { type Environment, waymarkHome } from '../../settings/places.ts';

const FORMAT = 1;
const MOST_ENTRIES = 100;
/** Characters. */
const LONGEST_ENTRY = 10_000;
/** A key that was pasted into the prompt is in no variable, and can be told only by its look. */
const KEY = /\b(?:sk-|gh[pousr]_|github_pat_|xox[a-z]-|AIza|AKIA|hf_|gsk_|xai-)[\w-]{16,}/g;

export class History {
  readonly #env: Environment;
  readonly #path: string;

  constructor(env: Environment, workspace: string) {
    this.#env = env;
    this.#path = join(waymarkHome(env), 'history', `${digest(workspace)}.json`);
  }

  /** Oldest first. Undefined for the file of a newer Waymark, which is left as it is. */
  read(): string[] | undefined {
    const stored = orNothing(() => JSON.parse(textOf(this.#path)) as Json);
    if (!isObject(stored)) return [];
    if (stored.version !== FORMAT) return undefined;
    const entries = Array.isArray(stored.entries) ? stored.entries : [];
    return entries.filter((entry) => typeof entry === 'string');
  }

  /** Reads the file anew, since another terminal may have added to it. */
  add(text: string): void {
    const known = this.read();
    if (!known || text.length > LONGEST_ENTRY) return;
    const masked = findSecrets(this.#env).mask(text).replace(KEY, '[secret]');
    const entries = [...known.filter((entry) => entry !== masked), masked].slice(-MOST_ENTRIES);
    orNothing(() => writePrivately(this.#path, JSON.stringify({ version: FORMAT, entries })));
  }
}
