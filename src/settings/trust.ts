/** Whatever in a project runs code or widens rights is inert until the user trusts it. */

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { DEFAULT_LIMITS, keyOf, type Limits, type RunEvidence } from '../core/contract.ts';
import { canonical } from '../core/digest.ts';
import { InputError } from '../core/errors.ts';
import { existing, existingIn, orNothing, statOf } from '../machinery/disk.ts';
import { codeRunBy, readHookFile } from '../machinery/hook-file.ts';
import { dropConsent, fingerprintOf, sha256 } from '../machinery/packs/consent.ts';
import { PACKS, packsIn } from '../machinery/packs/contents.ts';
import { hasSettled } from '../machinery/parse-cache.ts';
import { displayPath, isInside, resolvePath } from '../machinery/paths.ts';
import { SETTINGS_WITH_HOOKS, TRUSTED_PATHS } from '../machinery/sensitive-paths.ts';
import { AUTONOMIES } from '../machinery/values.ts';
import type { Config, Switches } from './config-file.ts';
import { type ProjectRecord, readRecord, updateRecord } from './project-record.ts';

const MOST_FILES = 2000;
const MOST_BYTES = 16 * 1024 * 1024;

type Code = Record<'trusted' | 'stamps', Record<string, string>>;

export type Trust =
  | { readonly is: 'given' | 'absent' }
  | { readonly is: 'ended'; readonly changed: readonly string[] };

/** `repositories` are those that the project's config points to. By default, those last trusted. */
export function trustIn(home: string, workspace: string, repositories?: readonly string[]): Trust {
  const record = readRecord(home, workspace);
  const { trusted } = record;
  if (!trusted) return { is: 'absent' };
  const now = codeOf(home, record, repositories).trusted;
  const changed = Object.keys({ ...trusted, ...now }).filter((path) => trusted[path] !== now[path]);
  return changed.length === 0 ? { is: 'given' } : { is: 'ended', changed };
}

/** Trusts the files as they are now, and returns their paths. */
export function giveTrust(
  home: string,
  workspace: string,
  repositories?: readonly string[],
): string[] {
  const code = codeOf(home, readRecord(home, workspace), repositories);
  updateRecord(home, workspace, () => code);
  return Object.keys(code.trusted);
}

/** Returns the paths of those that are there. An edit of one costs only the tools that start it. */
export function trustScripts(home: string, workspace: string, paths: readonly string[]): string[] {
  const hashes = paths.map((path) => [displayPath(workspace, path), hashOf(path)]);
  updateRecord(home, workspace, () => ({ scripts: Object.fromEntries(hashes) }));
  return existing(paths).map((path) => displayPath(workspace, path));
}

/** Undefined for a script that trust doesn't cover. */
export function isAsTrusted(home: string, workspace: string, script: string): boolean | undefined {
  const hash = readRecord(home, workspace).scripts?.[displayPath(workspace, script)];
  return hash === undefined ? undefined : hash === hashOf(script);
}

function hashOf(path: string): string {
  return statOf(path)?.isFile() ? sha256(readFileSync(path)) : 'absent';
}

/** A change that the user has asked for doesn't end their trust. Returns whether it stood. */
export function keepingTrust(home: string, workspace: string, change: () => unknown): boolean {
  const stood = trustIn(home, workspace).is === 'given';
  change();
  if (stood) giveTrust(home, workspace);
  return stood;
}

export function revokeTrust(home: string, workspace: string): void {
  for (const { root } of packsIn(workspace)) dropConsent(home, root);
  updateRecord(home, workspace, () => ({
    trusted: undefined,
    stamps: undefined,
    scripts: undefined,
    remembered: undefined,
    checks: undefined,
  }));
}

/** A pack or repository may be large, and so stands as one fingerprint. */
function codeOf(
  home: string,
  record: ProjectRecord,
  repositories: readonly string[] = Object.keys(record.trusted ?? {}).filter(isAbsolute),
): Code {
  const { workspace } = record;
  const { trusted: code, stamps } = filesNeedingTrust(record);
  for (const { name, root } of packsIn(workspace))
    code[`${PACKS}/${name}`] = fingerprintOf(home, root);
  for (const root of repositories) code[root] = fingerprintOf(home, root);
  return { trusted: code, stamps };
}

/** Whole contents and not hashes: they are small, and no hash has to load at each start. */
function filesNeedingTrust({ workspace, ...known }: ProjectRecord): Code {
  const code: Code = { trusted: {}, stamps: {} };
  const queue = [...TRUSTED_PATHS.filter((path) => path !== PACKS), ...scriptsOfHooks(workspace)];
  let bytes = 0;
  for (const path of queue) {
    const stats = statSync(`${workspace}/${path}`, { throwIfNoEntry: false });
    bytes += stats?.isFile() ? stats.size : 0;
    if (queue.length > MOST_FILES || bytes > MOST_BYTES) {
      throw new InputError(
        `The files that need trust, ${path} among them, pass the limit of 2,000 files or 16 MB.`,
      );
    }
    if (stats?.isFile()) {
      const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      if (hasSettled(stats)) code.stamps[path] = stamp;
      const unchanged = known.stamps?.[path] === stamp ? known.trusted?.[path] : undefined;
      code.trusted[path] = unchanged ?? readFileSync(join(workspace, path), 'base64');
    }
    if (!stats?.isDirectory()) continue;
    const names = readdirSync(join(workspace, path)).filter(
      (name) => !/^(node_modules|__pycache__)$/.test(name),
    );
    queue.push(...names.toSorted().map((name) => `${path}/${name}`));
  }
  return code;
}

/** So that a script which one run has changed doesn't run unread in the next. */
function scriptsOfHooks(workspace: string): string[] {
  const variables = { CLAUDE_PROJECT_DIR: workspace };
  return existingIn(workspace, SETTINGS_WITH_HOOKS)
    .flatMap((path) => orNothing(() => readHookFile(path, path).entries) ?? [])
    .flatMap(({ handler: { command } }) =>
      typeof command === 'string' ? codeRunBy(command, workspace, variables).scripts : [],
    )
    .filter((path) => isInside(workspace, path) && statOf(path)?.isFile())
    .map((path) => displayPath(workspace, path));
}

/** The part of a project's config that only restricts, and the keys of what that leaves out. */
export function restrictionsOf(
  project: Config,
  user: Config,
  place: { workspace: string; cwd: string },
  ownChecks: readonly string[] = [],
): { config: Config; leftOut: string[] } {
  const { version, model, contextWindow, toolCalls, skills, boundaries, permissions, autonomy } =
    project;
  const isWithin = (glob: string): boolean =>
    !/[{\\]|[*?[].*\.\./.test(glob) && isInside(place.workspace, resolvePath(place.cwd, glob));
  // `init` vouches for its check at the root, wherever a run starts.
  const isOwn = ({ cwd, ...check }: RunEvidence): boolean =>
    ownChecks.includes(keyOf(check)) && (!cwd || resolvePath(place.cwd, cwd) === place.workspace);
  const isStricter =
    autonomy && AUTONOMIES.indexOf(autonomy) <= AUTONOMIES.indexOf(user.autonomy ?? 'guarded');

  // Listed by what stays, so that a key added later needs trust until someone decides otherwise.
  const config: Config = {
    version,
    model: model?.startsWith('local/') ? undefined : model,
    contextWindow,
    toolCalls,
    skills,
    checks: project.checks?.filter(isOwn),
    plugins: project.plugins && requirementsOf(project.plugins),
    autonomy: isStricter ? autonomy : undefined,
    sandbox: project.sandbox === true ? true : undefined,
    stop: lowerLimits(project.stop, { ...DEFAULT_LIMITS, ...user.stop }),
    permissions: { ask: permissions?.ask, deny: permissions?.deny },
    boundaries: {
      protect: boundaries?.protect?.filter((glob) => !glob.startsWith('!')),
      write: user.boundaries?.write ? undefined : boundaries?.write?.filter(isWithin),
    },
  };
  return {
    config: JSON.parse(JSON.stringify(config)) as Config,
    leftOut: differences(project, config),
  };
}

/** A project may refuse to be worked on without its guard. */
function requirementsOf(plugins: Switches): Switches {
  const required = Object.entries(plugins).filter(
    ([, one]) => one.required && one.enabled !== false,
  );
  return Object.fromEntries(required.map(([name]) => [name, { required: true }]));
}

function lowerLimits(wanted: Partial<Limits> = {}, ceiling: Limits): Partial<Limits> {
  return Object.fromEntries(
    Object.entries(wanted).filter(([key, value]) => value <= ceiling[key as keyof Limits]),
  );
}

function differences(whole: object, kept: object, prefix = ''): string[] {
  return Object.entries(whole).flatMap(([key, value]: [string, unknown]) => {
    const keptValue = (kept as Record<string, unknown>)[key];
    if (['boundaries', 'permissions', 'stop'].includes(key))
      return differences(value as object, keptValue as object, `${key}.`);
    const isEmpty = Array.isArray(value) && value.length === 0;
    return isEmpty || canonical(value) === canonical(keptValue) ? [] : [prefix + key];
  });
}
