/** What is taken out of a view again: the right to change some files, and to see others. */

import { readFileSync } from 'node:fs';
import { existing, isWithin, realPathOf, statOf } from '../../machinery/disk.ts';
import type { Environment } from '../shell/options.ts';
import type { Access } from './access.ts';
import { buildsFolder } from './caches.ts';
import type { View } from './mounts.ts';

/** What programs are run from, or files kept in, on some systems. */
const PLAIN_IN_RUN = ['current-system', 'opengl-driver', 'media'].map((name) => `/run/${name}`);
/** A device where devices are off: opening it is denied. */
const DENIED = '/dev/null';

/** /run holds most of a machine's sockets, also those that a container was handed. */
export function blankRun(view: View, env: Environment): void {
  if (realPathOf('/run') !== '/run') return;
  view.blank('/run');
  const onPath = (env.PATH ?? '').split(':').filter((folder) => folder.startsWith('/run/'));
  for (const path of [...PLAIN_IN_RUN, ...onPath]) {
    if (statOf(path) && view.around(path)?.kind === 'blank') view.read(path);
  }
}

export function holdReadOnly(view: View, paths: readonly string[]): void {
  for (const path of paths.toSorted((a, b) => a.length - b.length)) {
    if (view.around(path)?.kind !== 'write' || view.sourceOf(path) !== path) continue;
    view.pinParents(path);
    view.clear(path);
    view.read(path);
  }
}

/** `standIn` makes a file with the given text. Tools take an empty login file better than an error. */
export function hideSecrets(view: View, access: Access, standIn: (text: string) => string): void {
  const { workspace, home } = access.layout;
  const hide = (path: string, file: () => string): void => {
    const source = view.sourceOf(path);
    // Only the holder sees a layered cache, which has all that the original has.
    const isLayer = source !== undefined && isWithin(buildsFolder(home), source);
    const stats =
      source === undefined ? undefined : (statOf(source) ?? (isLayer ? statOf(path) : undefined));
    if (!stats || path === workspace) return;
    view.pinParents(path);
    view.clear(path, [workspace]);
    if (stats.isDirectory()) view.blank(path);
    else view.read(path, file());
  };
  for (const [path, text] of access.redacted) hide(path, () => standIn(text));
  for (const path of access.credentials) hide(path, () => standIn(''));
  for (const path of [...access.hidden, home]) hide(path, () => DENIED);
}

/** A read-only mount doesn't stop a connection, so each socket that shows is covered. */
export function coverSockets(view: View, allowed: readonly string[], env: Environment): void {
  const named = [env.SSH_AUTH_SOCK, env.DOCKER_HOST?.replace('unix://', '')];
  for (const path of existing([...boundSockets(), ...named.flatMap((one) => one ?? [])])) {
    const isOpen = allowed.some((open) => isWithin(open, path));
    if (!isOpen && view.sourceOf(path) === path && statOf(path)?.isSocket())
      view.read(path, DENIED);
  }
  for (const path of allowed) if (view.sourceOf(path) !== path) view.read(path);
}

/** Those of this network namespace, so none that a command has made. */
function boundSockets(): string[] {
  const table = readFileSync('/proc/net/unix', 'utf8');
  const paths = [...table.matchAll(/ \d+ (\/.*)$/gm)].map(([, path = '']) => path);
  return [...new Set(paths)].filter((path) => !path.startsWith('/proc/'));
}
