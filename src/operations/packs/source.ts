/** Where a pack comes from. The same shapes check what is typed, an index and a lock file. */

import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { InputError } from '../../core/errors.ts';
import { statOf } from '../../machinery/disk.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';

const matching = (pattern: RegExp, what: string): z.ZodMiniString<string> =>
  z.string(`must be ${what}.`).check(z.regex(pattern, `must be ${what}.`));

/** Nothing that git could read as an option or as a helper to run, and no password for the lock file. */
const address = matching(
  /^(?!-|[^/]*::|\w+:\/\/[^/]*:[^/]*@|https?:\/\/[^/]*@)[^\x00-\x1f]+$/,
  'an address or a path, with no password or token in it',
);

export const NAME = matching(
  /^[\p{L}\p{N}](?:[\p{L}\p{N}._-]{0,62}[\p{L}\p{N}])?$/u,
  'up to 64 letters and digits, with "-", "_" or "." between them',
);

export const ORIGIN = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('folder'), url: address }),
  z.object({
    kind: z.literal('archive'),
    url: address,
    sha256: z.optional(matching(/^[\da-f]{64}$/i, 'a SHA-256 hash')),
  }),
  z.object({
    kind: z.literal('git'),
    url: address,
    ref: z.optional(matching(/^(?![-+])[^\s:*^~?[\\]+$/, 'a branch, a tag or a commit')),
    path: z.optional(matching(/^(?![/\\]|(.*[/\\])?\.\.([/\\]|$))/, 'a folder in the repository')),
    commit: z.optional(matching(/^[\da-f]{40,64}$/i, "a commit's whole hash")),
  }),
  // Anything else that npm takes, such as a git address, makes it run the package's scripts.
  z.object({
    kind: z.literal('npm'),
    package: matching(/^(@\w[\w.-]*\/)?\w[\w.-]*$/, "a package's name"),
    version: z.optional(matching(/^[\w^~*<>=][\w.^~*<>=+ -]*$/, 'a version, a range or a tag')),
    registry: z.optional(matching(/^https?:\/\/[^@\s]+$/, 'an address without a password')),
  }),
  z.object({ kind: z.literal('command'), command: z.string() }),
]);

export const SOURCE = z.union([
  ORIGIN,
  z.object({ kind: z.literal('marketplace'), name: NAME, index: ORIGIN }),
]);

export type Origin = z.infer<typeof ORIGIN>;
export type Source = z.infer<typeof SOURCE>;

export interface Context {
  readonly cwd: string;
  /** Paths inside this folder are kept relative to it, so that they hold in another checkout. */
  readonly level: string;
  /** From config: sources by name. */
  readonly marketplaces?: Readonly<Record<string, string>>;
}

const REMOTE = /^(\w[\w+]*:\/\/|git@[\w.-]+:|[\w.-]+@[\w-]+\.[\w.-]+:)/;

export function parseSource(typed: string, context: Context): Source {
  const [, name, index = ''] = /^([^\s@/:]+)@(?![\d^~]|latest$)(.+)/.exec(typed) ?? [];
  if (!name || REMOTE.test(typed) || existsSync(resolvePath(context.cwd, typed)))
    return parseOrigin(typed, context);
  const known = Object.entries(context.marketplaces ?? {}).find(([key]) => key === index)?.[1];
  return {
    kind: 'marketplace',
    name: checked(NAME, name, 'The name'),
    index: parseOrigin(known ?? index, context),
  };
}

function parseOrigin(typed: string, context: Context): Origin {
  return checked(ORIGIN, guessOrigin(typed, context), 'The source');
}

function guessOrigin(typed: string, { cwd, level }: Context): Origin {
  const isThere = existsSync(resolvePath(cwd, typed));
  const npm = /^(?:npm:|(?=@|[\w.-]+@(?:[\d^~]|latest$)))(@?[^@]+)(?:@(.+))?$/.exec(typed);
  if (npm && !isThere) return { kind: 'npm', package: npm[1] ?? '', version: npm[2] };

  const [where = '', fragment] = isThere ? [typed] : typed.replace(/^git\+/, '').split('#');
  const [ref, path] = fragment?.split(':').map((part) => part || undefined) ?? [];
  if (/^https?:.*\.(tgz|tar|tar\.gz|zip|json)(\?.*)?$/i.test(where))
    return { kind: 'archive', url: where };
  if (REMOTE.test(where)) return { kind: 'git', url: where, ref, path };
  if (where.startsWith('github:')) return { kind: 'git', url: onGitHub(where.slice(7)), ref, path };

  const local = resolvePath(cwd, where);
  const url = displayPath(level, local).replace(/^-/, './-');
  const stats = statOf(local);
  if (!stats) {
    throw new InputError(
      `There is no folder or file ${where}. Other sources are a git URL, github:OWNER/REPO, npm:PACKAGE and ` +
        'NAME@MARKETPLACE, where MARKETPLACE is such a source or a name under `marketplaces` in config.',
    );
  }
  if (!stats.isDirectory()) return { kind: 'archive', url };
  const isGit = fragment !== undefined || local.endsWith('.git') || typed.startsWith('git+');
  return isGit ? { kind: 'git', url, ref, path } : { kind: 'folder', url };
}

export function onGitHub(repository: string): string {
  return `https://github.com/${repository.replace(/\.git$/, '')}.git`;
}

export function isRemote(url: string): boolean {
  return REMOTE.test(url);
}

export function describeSource(source: Source): string {
  switch (source.kind) {
    case 'marketplace':
      return `${source.name}@${describeSource(source.index)}`;
    case 'npm':
      return `npm:${source.package}${source.version ? `@${source.version}` : ''}`;
    case 'command':
      return source.command;
    case 'git': {
      const { url, ref = '', commit, path } = source;
      return `${url}#${commit?.slice(0, 12) ?? ref}${path ? `:${path}` : ''}`.replace(/#$/, '');
    }
    default:
      return source.url;
  }
}

export function checked<Value>(shape: z.ZodMiniType<Value>, value: unknown, what: string): Value {
  const { success, data, error } = shape.safeParse(value);
  if (success) return data;
  const { path = [], message = '' } = error.issues[0] ?? {};
  const fault = message.startsWith('must') ? message : 'is missing or of the wrong kind.';
  throw new InputError(`${what}${path.length > 0 ? `: "${path.join('.')}"` : ''} ${fault}`);
}
