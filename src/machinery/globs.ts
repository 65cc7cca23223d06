import { resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { resolvePath } from './paths.ts';

/** Takes an absolute path. */
export type PathTest = (path: string) => boolean;

const OPTIONS = {
  dot: true,
  nocase: process.platform !== 'linux',
  noextglob: true,
  nonegate: true,
};

/**
 * Globs from the folder `cwd`, for granting: each means just what it would in a shell. A folder's
 * name covers all that is in it, and a leading `!` takes paths out again.
 */
export function matchExactly(globs: readonly string[], cwd: string): PathTest {
  const anyOf = (some: readonly string[]): PathTest => {
    const tests = some.flatMap((glob) => testsFor(glob, cwd));
    return (path) => tests.some((test) => test(withSlashes(path)));
  };
  const isIn = anyOf(globs.filter((glob) => !glob.startsWith('!')));
  const isOut = anyOf(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (path) => isIn(path) && !isOut(path);
}

/** For restricting: a glob without a slash, such as `*.pem`, also matches at any depth. */
export function matchBroadly(globs: readonly string[], cwd: string): PathTest {
  return matchExactly(globs.map(atAnyDepth), cwd);
}

export function atAnyDepth(glob: string): string {
  return /[/\\]|^!?[.~]$/.test(glob) ? glob : glob.replace(/^!?/, '$&**/');
}

/** The absolute part of a glob before its first wildcard, with links resolved, and what follows. */
export function splitGlob(glob: string, cwd: string): { base: string; rest: string } {
  const { base, glob: rest } = picomatch.scan(withSlashes(glob));
  return { base: resolvePath(cwd, base || '.'), rest: rest.replace(/\/$/, '') };
}

function testsFor(glob: string, cwd: string): PathTest[] {
  const { base, rest } = splitGlob(glob, cwd);
  const asWritten = resolve(cwd, picomatch.scan(withSlashes(glob)).base);
  // Both a link and what it leads to are meant. So is a name with brackets, as in app/[id].tsx.
  return [below(base, rest), below(asWritten, rest), below(resolve(cwd, glob), '')];
}

function below(base: string, rest: string): PathTest {
  const folder = fold(withSlashes(base).replace(/\/?$/, '/'));
  const matches = rest === '' ? () => true : picomatch([rest, `${rest}/**`], OPTIONS);
  return (path) => {
    if (!fold(`${path}/`).startsWith(folder)) return false;
    return (
      matches(path.slice(folder.length) || '_') &&
      (path.length >= folder.length || /^(\*\*)?$/.test(rest))
    );
  };
}

function fold(path: string): string {
  return OPTIONS.nocase ? path.toLowerCase() : path;
}

function withSlashes(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}
