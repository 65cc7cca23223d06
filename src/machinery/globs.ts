import { resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { resolvePath } from './paths.ts';

/** Takes an absolute path. */
export type PathTest = (path: string) => boolean;

/** An absolute path, and a pattern for what lies below it. An empty pattern means all of it. */
export interface Anchored {
  readonly base: string;
  readonly rest: string;
}

const FOLDS_CASE = process.platform === 'darwin' || process.platform === 'win32';

/** Without the flag `s`, a name with a line break in it would slip past `**`. */
const OPTIONS = { dot: true, noextglob: true, nonegate: true, flags: 's' };

/** The first part of a glob that has a wildcard or an escape in it. */
const WILD_PART = /(?<=^|\/)[^/]*[*?[{\\]/;

/** An escape, a class, or a sign that is plain in a shell but special to picomatch. */
const TOKEN = /\\.|\[[^/\]]+\]|[()|+"]/gs;

/**
 * Globs from the folder `cwd`, for granting: each means just what it would in a shell. A folder's
 * name covers all that is in it, and a leading `!` takes paths out again, wherever it is listed.
 */
export function matchExactly(globs: readonly string[], cwd: string): PathTest {
  const included = globs.filter((glob) => !glob.startsWith('!'));
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const [isIncluded, isExcluded] = [matchAny(included, cwd), matchAny(excluded, cwd)];
  return (path) => {
    const folded = fold(path);
    return isIncluded(folded) && !isExcluded(folded);
  };
}

/** For restricting: a glob without a slash, such as `*.pem`, also matches at any depth. */
export function matchBroadly(globs: readonly string[], cwd: string): PathTest {
  return matchExactly(globs.map(atAnyDepth), cwd);
}

export function atAnyDepth(glob: string): string {
  const [sign, body] = glob.startsWith('!') ? ['!', glob.slice(1)] : ['', glob];
  const namesPlace = withSlashes(body).includes('/') || ['', '.', '..', '~'].includes(body);
  return namesPlace ? glob : `${sign}**/${body}`;
}

/** The absolute part of a glob before its first wildcard, with links resolved, and what follows. */
export function splitGlob(glob: string, cwd: string): Anchored {
  const { base, rest } = cut(glob);
  return { base: followed(cwd, base), rest };
}

/**
 * All that a glob can mean: where its links lead, the links themselves, and a name that merely
 * looks like a pattern, as app/[id].tsx does.
 */
export function readingsOf(glob: string, cwd: string): Anchored[] {
  const { base, rest } = cut(glob);
  const bases = (path: string): string[] => [...new Set([followed(cwd, path), resolve(cwd, path)])];
  const asPattern = bases(base).map((one) => ({ base: one, rest }));
  const asName = rest === '' ? [] : bases(glob).map((one) => ({ base: one, rest: '' }));
  return [...asPattern, ...asName];
}

function cut(glob: string): Anchored {
  const text = withSlashes(glob);
  const at = WILD_PART.exec(text)?.index ?? text.length;
  const parts = text.slice(at).split('/');
  const rest = parts.filter((part) => part !== '' && part !== '.').join('/');
  return { base: text.slice(0, at) || '.', rest };
}

/** A loop of links leads nowhere, so it stands for itself. */
function followed(cwd: string, path: string): string {
  try {
    return resolvePath(cwd, path);
  } catch {
    return resolve(cwd, path);
  }
}

function matchAny(globs: readonly string[], cwd: string): PathTest {
  const tests = globs.flatMap((glob) => (glob === '' ? [] : readingsOf(glob, cwd))).map(matchBelow);
  return (path) => tests.some((test) => test(path));
}

/** The test takes a folded path. */
function matchBelow({ base, rest }: Anchored): PathTest {
  const folder = fold(base).replace(/\/?$/, '/');
  if (rest === '' || rest === '**') return (path) => `${path}/`.startsWith(folder);

  const pattern = fold(rest).replace(TOKEN, forPicomatch);
  const matches = picomatch([pattern, `${pattern}/**`], OPTIONS);
  return (path) => path.startsWith(folder) && matches(path.slice(folder.length));
}

function forPicomatch(token: string): string {
  return token.length === 1 ? `\\${token}` : token.replace(/^\[!/, '[^');
}

/** One spelling for all those that the system takes as the same name. */
function fold(path: string): string {
  return FOLDS_CASE ? withSlashes(path).normalize().toLowerCase() : path;
}

function withSlashes(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}
