/**
 * What a later run may take over. It lies in Waymark's home, which no run can write; the
 * `state.json` in the pipeline's folder is a copy for people.
 */

import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { digest, InputError, type Layout } from '../../api.ts';
import { orNothing, statOf, textOf } from '../../machinery/disk.ts';
import { isInside, resolvePath } from '../../machinery/paths.ts';
import { writePrivately } from '../../machinery/private-file.ts';

const FORMAT = 1;
const STATE = 'state';

export class Ledger {
  readonly #folder: string;
  readonly #copy: string;
  readonly #isCopyAtHome: boolean;

  constructor(folder: string, { home, cwd, workspace }: Layout) {
    this.#folder = join(home, 'pipelines', digest(resolve(cwd, folder)));
    this.#copy = resolve(cwd, folder, 'state.json');
    // A project's link must not lead Waymark's own writing elsewhere.
    this.#isCopyAtHome = isInside(workspace, resolvePath(cwd, folder));
  }

  /** Undefined once a person has deleted the copy, which is how they ask for a fresh start. */
  readState(): unknown {
    refuseNewer(this.#copy);
    return statOf(this.#copy) ? this.read(STATE) : undefined;
  }

  get isCopyEdited(): boolean {
    return textOf(this.#copy) !== textOf(this.#pathOf(STATE));
  }

  /** The copy is renewed between steps: a child that a crash cut short would be blamed for it. */
  writeState(state: { readonly working?: boolean }): void {
    const isDue = !state.working || !statOf(this.#copy) || !statOf(this.#pathOf(STATE));
    this.write(STATE, state);
    if (isDue && this.#isCopyAtHome) writePrivately(this.#copy, textFor(state));
  }

  read(name: string): unknown {
    return refuseNewer(this.#pathOf(name));
  }

  write(name: string, value: object): void {
    writePrivately(this.#pathOf(name), textFor(value));
  }

  clear(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #pathOf(name: string): string {
    return join(this.#folder, `${name}.json`);
  }
}

function textFor(value: object): string {
  return `${JSON.stringify({ version: FORMAT, ...value }, null, 2)}\n`;
}

/** Gives what the file holds, or undefined where it is missing or damaged. */
function refuseNewer(path: string): unknown {
  const stored = orNothing(() => JSON.parse(textOf(path)) as { version?: number } | null);
  if ((stored?.version ?? FORMAT) <= FORMAT) return stored ?? undefined;
  throw new InputError(`${path} is from a newer Waymark. Upgrade, or delete it to start afresh.`);
}
