/** Remembers the plugin code that a run wrote and nobody approved, so that no later start loads it. */

import { join } from 'node:path';
import { digest } from '../../core/digest.ts';
import { InputError } from '../../core/errors.ts';
import { orNothing, realPathOf, textOf } from '../../machinery/disk.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { ClearedCall } from '../../runtime/slots.ts';
import type { Sources } from './sources.ts';

const FORMAT = 1;

/** Path to the fingerprint of the text that a run left there. */
type Marks = Record<string, string>;

function readMarks(home: string): Marks {
  const path = join(home, 'unapproved.json');
  const text = textOf(path);
  if (text === '') return {};
  const stored = orNothing(() => JSON.parse(text) as { version: number; files: Marks });
  if (stored?.version === FORMAT) return stored.files;
  throw new InputError(`${path} is not in a format that this Waymark knows. Upgrade Waymark.`);
}

function writeMarks(home: string, files: Marks): void {
  writePrivately(join(home, 'unapproved.json'), JSON.stringify({ version: FORMAT, files }));
}

export function unapprovedIn(sources: Sources, home: string): string[] {
  const marks = readMarks(home);
  return [...sources].filter(([path, text]) => marks[path] === digest(text)).map(([path]) => path);
}

export function approve(paths: readonly string[], home: string): void {
  const marks = Object.entries(readMarks(home));
  const left = marks.filter(([path]) => !paths.includes(path));
  if (left.length < marks.length) writeMarks(home, Object.fromEntries(left));
}

/** Takes what changes during a call or a check for the run's doing. */
export class Watch {
  readonly #home: string;
  readonly #read: () => Sources;
  #before: Sources = new Map();
  #hadJobs = false;

  constructor(home: string, read: () => Sources) {
    this.#home = home;
    this.#read = read;
  }

  begin(): void {
    this.#before = this.#read();
  }

  end(run: RunContext, call?: ClearedCall): void {
    // What a command writes is not known beforehand, so nobody has approved that.
    const seen = call?.approved ? call.touches.filter(({ kind }) => kind === 'write') : [];
    const wasMarked = unapprovedIn(this.#before, this.#home);
    const isApproved = (path: string): boolean =>
      !wasMarked.includes(path) && seen.some(({ target }) => target === realPathOf(path));

    const now = this.#read();
    const changed = [...now].filter(([path, text]) => this.#before.get(path) !== text);
    const marks = changed
      .filter(([path]) => !isApproved(path))
      .map(([path, text]) => [path, digest(text)]);
    if (marks.length > 0)
      writeMarks(this.#home, { ...readMarks(this.#home), ...Object.fromEntries(marks) });
    this.#before = now;
    this.#hadJobs ||= run.shell.busy();
  }

  /** Between calls, only a job of the run's could have written. */
  afterJobs(run: RunContext): void {
    if (this.#hadJobs) this.end(run);
    this.#hadJobs = run.shell.busy();
  }
}
