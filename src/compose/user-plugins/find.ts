/** Finds users' plugins, without running any. */

import { createRequire, findPackageJSON } from 'node:module';
import { dirname, join } from 'node:path';
import type { Layout } from '../../core/events.ts';
import { isObject } from '../../core/json.ts';
import { entriesOf, orNothing, realPathOf, statOf, textOf } from '../../machinery/disk.ts';
import type { Shelf } from '../../machinery/shelves.ts';
import type { Switches } from '../../settings/config-file.ts';
import { pluginFolders } from './index.ts';

export interface Found {
  readonly name: string;
  /** Its first file. Absent for a package that is not installed. */
  readonly path?: string;
  readonly package?: string;
  readonly from: 'user' | 'project' | 'package' | 'pack';
  readonly isOwn: boolean;
}

const PLUGIN_FILE = /^([^._][^.]*)\.(m?ts|[mc]?js)$/i;

/** Of two with one name, the earlier counts, if it may run. */
export function findPlugins(layout: Layout, switches: Switches): Found[] {
  const packages = Object.entries(switches).flatMap(([name, { package: wanted }]): Found[] =>
    wanted ? [{ name, from: 'package', package: wanted, ...locate(wanted, layout) }] : [],
  );
  return [...packages, ...pluginFolders(layout).flatMap(pluginsOn)];
}

function pluginsOn({ path: folder, isOwn, pack }: Shelf): Found[] {
  const whose = isOwn ? 'user' : 'project';
  const files = entriesOf(folder).map(({ name }) => name);
  return files.toSorted().flatMap((file): Found[] => {
    const [name, path] = [PLUGIN_FILE.exec(file)?.[1], join(folder, file)];
    return name && statOf(path)?.isFile()
      ? [{ name, path, isOwn, from: pack ? 'pack' : whose }]
      : [];
  });
}

/** The home comes first, so that a project can't put its own code in place of the user's package. */
function locate(name: string, { home, workspace }: Layout): Pick<Found, 'path' | 'isOwn'> {
  const own = entryOf(name, home);
  if (own) return { path: own, isOwn: true };
  const path = entryOf(name, workspace);
  return { path, isOwn: path === undefined };
}

function entryOf(name: string, folder: string): string | undefined {
  const from = join(folder, 'package.json');
  return (
    orNothing(() => createRequire(from).resolve(name)) ?? orNothing(() => importedAs(name, from))
  );
}

/** `require` can't find a package that exports itself to `import` alone. */
function importedAs(name: string, from: string): string | undefined {
  const manifest = findPackageJSON(name, from) ?? '';
  let target: unknown = JSON.parse(textOf(manifest)).exports;
  while (isObject(target)) target = target['.'] ?? target.node ?? target.import ?? target.default;
  return typeof target === 'string' ? realPathOf(join(dirname(manifest), target)) : undefined;
}
