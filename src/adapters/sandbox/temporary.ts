import { constants, copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, orNothing, realPathOf, statOf, textOf } from '../../machinery/disk.ts';
import type { Outcome, Script } from '../shell/options.ts';
import type { View } from './mounts.ts';

const NAME_IN_TMP = /(?<![\w.~-])\/tmp\/([^\s/'"`:;,|&<>()$\\]+)/g;
const QUOTED_NAME_IN_TMP = /(?<=['"])\/tmp\/([^\n/'"]+)/g;
const LARGEST_COPY = 4_000_000;

/**
 * A run's own /tmp. What a command names in the machine's /tmp shows in it as well: a small file
 * as a copy, so that a leftover of the same name is no obstacle, and all else read-only.
 * Checks have another, which holds none of the model's files and no copy that it could change.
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

  mount(view: View, text: string, hidden: readonly string[]): void {
    mountAt(view, this.#folder);
    for (const name of namesIn(text)) this.#named.add(name);
    for (const name of this.#named) if (!hidden.includes(`/tmp/${name}`)) this.#show(view, name);
  }

  /** `outputs` are the files that the check writes, so that leftovers of them are left out. */
  mountForCheck(view: View, folder: string, text: string, outputs: readonly string[]): void {
    mountAt(view, folder);
    for (const entry of entriesOf(this.#folder)) {
      if (entry.isSocket()) view.read(`/tmp/${entry.name}`, join(this.#folder, entry.name));
    }
    const names = new Set([...namesIn(text), ...this.#named]);
    for (const name of names) {
      const original = `/tmp/${name}`;
      const real = outputs.includes(original) ? undefined : realPathOf(original);
      if (real !== original) link(real, join(folder, name));
      else if (!statOf(real)?.isSocket()) view.read(original);
      const isScript = real && /\.(sh|bash|py|[cm]?js)$/.test(name);
      for (const more of namesIn(`${real}\n${isScript ? textOf(real) : ''}`)) names.add(more);
    }
  }

  /** `view` is the one that the command had. */
  explain(view: View, { script, isCheck }: Script, { exitCode, output }: Outcome): string {
    const isOwn = (name: string): boolean => statOf(join(this.#folder, name)) !== undefined;
    const isOutside = (name: string): boolean => statOf(`/tmp/${name}`) !== undefined;
    const failed = namesIn(exitCode === 0 ? '' : output);
    const isShown = (name: string): boolean =>
      isCheck ? view.around(`/tmp/${name}`)?.path !== '/tmp' : isOwn(name);
    const missed = failed.find(
      (name) => !this.#named.has(name) && !isShown(name) && isOutside(name),
    );
    if (missed) {
      this.#named.add(missed);
      return `[Sandbox: commands have their own /tmp. From now on it shows /tmp/${missed} too, so try again.]\n`;
    }

    if (isCheck) {
      const unseen = failed.find((name) => isOwn(name) && !isShown(name));
      return unseen
        ? `[Sandbox: checks don't see your /tmp/${unseen}. Keep what the work needs in the workspace.]\n`
        : '';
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
    if (real !== original) {
      for (const more of namesIn(real ?? '')) this.#named.add(more);
      return link(real, own);
    }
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
}

function mountAt(view: View, folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  view.write('/tmp', folder);
  if (realPathOf('/var/tmp') === '/var/tmp') view.write('/var/tmp', folder);
}

/** A link is shown as one, so that what it leads to is judged by its own path. */
function link(target: string | undefined, own: string): void {
  if (target) orNothing(() => symlinkSync(target, own));
}

function namesIn(text: string): string[] {
  if (!text.includes('/tmp/')) return [];
  const found = [...text.matchAll(NAME_IN_TMP), ...text.matchAll(QUOTED_NAME_IN_TMP)];
  const names = found.map(([, name = '']) => name);
  return [...new Set(names)].filter((name) => !/^(\.\.?|waymark-pipes-.*)$/.test(name));
}
