import { readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';

const WINDOWS = process.platform === 'win32';

/** As on Linux. */
const MAX_LINKS = 40;

/**
 * The absolute path that the system would reach, with no link and no `..` left in it. The file and
 * its parents need not exist, and a dangling link resolves to where a write would land.
 * A loop of links throws, with the code `ELOOP`.
 */
export function resolvePath(cwd: string, path: string): string {
  const absolute = anchor(cwd, expandHome(path));
  return realPath(absolute) ?? withRealParents(followLinks(absolute));
}

/** Whether `path` is `folder` or lies below it. Both are resolved paths. */
export function isInside(folder: string, path: string): boolean {
  if (isPlain(folder) && isPlain(path)) return `${path}/`.startsWith(`${folder}/`);
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Relative and with forward slashes inside `cwd`, and absolute elsewhere. */
export function displayPath(cwd: string, path: string): string {
  if (!isInside(cwd, path)) return path;
  const route = relative(cwd, path).replaceAll(sep, '/') || '.';
  return expandHome(route) === route ? route : `./${route}`;
}

/** `join`, without its cost where there is nothing to normalise. It runs often enough to show. */
export function below(folder: string, route: string): string {
  const path = `${folder}/${route}`;
  return isPlain(path) ? path : join(folder, route);
}

/** Absolute and normal already. */
function isPlain(path: string): boolean {
  return !WINDOWS && path.startsWith('/') && !/\/\.{0,2}(\/|$)/.test(path);
}

function expandHome(path: string): string {
  const atHome = path === '~' || path.startsWith('~/') || path.startsWith(`~${sep}`);
  return atHome ? homedir() + path.slice(1) : path;
}

/** Windows drops `..` before it follows links. Other systems follow the link first. */
function anchor(folder: string, path: string): string {
  if (WINDOWS) return resolve(folder, path);
  return isAbsolute(path) ? path : `${resolve(folder)}/${path}`;
}

function followLinks(absolute: string): string {
  let reached = parse(absolute).root;
  const ahead = absolute.slice(reached.length).split(sep);
  let links = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = below(reached, name);
    const target = linkTarget(next);
    if (target === undefined) {
      reached = next;
    } else if (++links > MAX_LINKS) {
      // Giving back a path that still holds a usable link would let it pass for what it is not.
      throw Object.assign(new Error(`${absolute} leads through too many links.`), {
        code: 'ELOOP',
      });
    } else {
      const destination = anchor(reached, target);
      reached = parse(destination).root;
      ahead.unshift(...destination.slice(reached.length).split(sep));
    }
  }
  return reached;
}

/** Spells the part that exists as the disk does, which matters where case is ignored. */
function withRealParents(path: string): string {
  const missing: string[] = [];
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    const real = realPath(folder);
    if (real) return join(real, ...missing);
    missing.unshift(basename(folder));
  }
  return path;
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
