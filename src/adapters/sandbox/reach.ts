import { basename, dirname } from 'node:path';
import { bothNames, inspect, isWithin } from '../../machinery/disk.ts';
import type { Access } from './access.ts';

/** Remembers what commands could write, which tells their changes from the user's. */
export class Reach {
  /** Each access that commands have had, and when one last started with it. */
  readonly #uses = new Map<string, { access: Access | undefined; at: number }>();

  /** Takes no access for a command outside the sandbox. */
  note(access: Access | undefined): void {
    const key = JSON.stringify([access?.writable, access?.readOnly]);
    this.#uses.set(key, { access, at: Date.now() });
  }

  held(path: string, since: number): boolean {
    // A hard link is another way to the same file.
    if ((inspect(path)?.nlink ?? 1) > 1) return false;
    const names = bothNames(dirname(path)).map((folder) => `${folder}/${basename(path)}`);
    const uses = [...this.#uses.values()].filter(({ at }) => at >= since);
    return (
      uses.length > 0 &&
      uses.every(({ access }) => access && names.every((name) => holds(access, name)))
    );
  }
}

function holds({ writable, readOnly, hidden, layout }: Access, path: string): boolean {
  const home = isWithin(layout.home, layout.workspace) ? [] : [layout.home];
  const isAround = (folder: string): boolean => isWithin(folder, path);
  return !writable.some(isAround) || [...readOnly, ...hidden, ...home].some(isAround);
}
