import { constants, copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { realPathOf, statOf } from '../../machinery/disk.ts';
import type { Environment, Outcome } from '../shell/options.ts';
import type { View } from './mounts.ts';

const NAME_IN_TMP = /(?<![\w.~-])\/tmp\/([^\s/'"`:;,|&<>()$\\]+)/g;
const QUOTED_NAME_IN_TMP = /(?<=['"])\/tmp\/([^\n/'"]+)/g;
const LARGEST_COPY = 4_000_000;

/**
 * A run's own /tmp. What a command names in the machine's /tmp shows in it as well: a small file
 * as a copy, so that a leftover of the same name is no obstacle, and all else read-only.
 */
export class Temporary {
  readonly #folder: string;
  readonly #named = new Set<string>();
  /** When each original had last changed at the time of its copy. */
  readonly #copied = new Map<string, number>();
  #isExplained = false;

  constructor(outputs: string) {
    this.#folder = join(outputs, 'tmp');
  }

  mount(view: View, script: string, env: Environment, hidden: readonly string[]): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    view.write('/tmp', this.#folder);
    if (realPathOf('/var/tmp') === '/var/tmp') view.write('/var/tmp', this.#folder);
    for (const name of namesIn([script, ...Object.values(env)].join('\n'))) this.#named.add(name);
    for (const name of this.#named) if (!hidden.includes(`/tmp/${name}`)) this.#show(view, name);
  }

  /** `view` is the one that the command had. */
  explain(view: View, script: string, { exitCode, output }: Outcome): string {
    const isOwn = (name: string): boolean => statOf(join(this.#folder, name)) !== undefined;
    const isOutside = (name: string): boolean => statOf(`/tmp/${name}`) !== undefined;
    const missed = namesIn(exitCode === 0 ? '' : output).find(
      (name) => !this.#named.has(name) && !isOwn(name) && isOutside(name),
    );
    if (missed) {
      this.#named.add(missed);
      return `[Sandbox: commands have their own /tmp. From now on it shows /tmp/${missed} too, so try again.]\n`;
    }

    const isPrivate = (name: string): boolean =>
      view.around(`/tmp/${name}`)?.path === '/tmp' &&
      isOwn(name) &&
      (!isOutside(name) || this.#copied.has(name));
    if (this.#isExplained || !namesIn(`${script}\n${output}`).some(isPrivate)) return '';
    this.#isExplained = true;
    return `[Sandbox: commands have their own /tmp. Other tools find its files in ${this.#folder}]\n`;
  }

  #show(view: View, name: string): void {
    const [original, own] = [`/tmp/${name}`, join(this.#folder, name)];
    const stats = statOf(original);
    if (!stats || !(stats.isFile() || stats.isDirectory())) return;
    const real = realPathOf(original);
    // A link is shown as one, so that what it leads to is judged by its own path.
    if (real !== original) return this.#link(real, own);
    if (stats.isDirectory() || stats.size > LARGEST_COPY) {
      const mine = statOf(own);
      if (!mine || mine.isDirectory() === stats.isDirectory()) view.read(original);
      return;
    }
    const isCurrent = (this.#copied.get(name) ?? statOf(own)?.mtimeMs ?? 0) >= stats.ctimeMs;
    if (isCurrent) return;
    try {
      rmSync(own, { force: true });
      copyFileSync(original, own, constants.COPYFILE_EXCL);
      this.#copied.set(name, stats.ctimeMs);
    } catch {
      // The command finds no such file, as it could not have read this one.
    }
  }

  #link(target: string | undefined, own: string): void {
    if (!target) return;
    for (const name of namesIn(target)) this.#named.add(name);
    try {
      symlinkSync(target, own);
    } catch {
      // It is there already.
    }
  }
}

function namesIn(text: string): string[] {
  if (!text.includes('/tmp/')) return [];
  const found = [...text.matchAll(NAME_IN_TMP), ...text.matchAll(QUOTED_NAME_IN_TMP)];
  const names = found.map(([, name = '']) => name);
  return [...new Set(names)].filter((name) => !/^(\.\.?|waymark-pipes-.*)$/.test(name));
}
