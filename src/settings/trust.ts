/** Whatever in a project runs code or widens rights is inert until the user trusts it. */

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { DEFAULT_LIMITS, keyOf, type Limits, type RunEvidence } from '../core/contract.ts';
import { canonical } from '../core/digest.ts';
import { InputError } from '../core/errors.ts';
import { existingIn, orNothing, statOf } from '../machinery/disk.ts';
import { codeRunBy, readHookFile } from '../machinery/hook-file.ts';
import { dropConsent, fingerprintOf } from '../machinery/packs/consent.ts';
import { PACKS, packsIn } from '../machinery/packs/contents.ts';
import { displayPath, isInside, resolvePath } from '../machinery/paths.ts';
import { SETTINGS_WITH_HOOKS, TRUSTED_PATHS } from '../machinery/sensitive-paths.ts';
import { AUTONOMIES } from '../machinery/values.ts';
import type { Config, Switches } from './config-file.ts';
import { readRecord, updateRecord } from './project-record.ts';

const MOST_FILES = 2000;
const MOST_BYTES = 16 * 1024 * 1024;

export type Trust =
  | { readonly is: 'given' | 'absent' }
  | { readonly is: 'ended'; readonly changed: readonly string[] };

/** `repositories` are those that the project's config points to. By default, those last trusted. */
export function trustIn(home: string, workspace: string, repositories?: readonly string[]): Trust {
  const { trusted } = readRecord(home, workspace);
  if (!trusted) return { is: 'absent' };
  const now = codeOf(home, workspace, repositories);
  const changed = Object.keys({ ...trusted, ...now }).filter((path) => trusted[path] !== now[path]);
  return changed.length === 0 ? { is: 'given' } : { is: 'ended', changed };
}

/** Trusts the files as they are now, and returns their paths. */
export function giveTrust(
  home: string,
  workspace: string,
  repositories?: readonly string[],
): string[] {
  const trusted = codeOf(home, workspace, repositories);
  updateRecord(home, workspace, () => ({ trusted }));
  return Object.keys(trusted);
}

export function revokeTrust(home: string, workspace: string): void {
  for (const { root } of packsIn(workspace)) dropConsent(home, root);
  updateRecord(home, workspace, () => ({
    trusted: undefined,
    remembered: undefined,
    checks: undefined,
  }));
}

/** A pack or repository may be large, and so stands as one fingerprint. */
function codeOf(
  home: string,
  workspace: string,
  repositories: readonly string[] = Object.keys(readRecord(home, workspace).trusted ?? {}).filter(
    isAbsolute,
  ),
): Record<string, string> {
  const code = filesNeedingTrust(workspace);
  for (const { name, root } of packsIn(workspace))
    code[`${PACKS}/${name}`] = fingerprintOf(home, root);
  for (const root of repositories) code[root] = fingerprintOf(home, root);
  return code;
}

/** Whole contents and not hashes: they are small, and no hash has to load at each start. */
function filesNeedingTrust(workspace: string): Record<string, string> {
  const files: Record<string, string> = {};
  const queue = [...TRUSTED_PATHS.filter((path) => path !== PACKS), ...scriptsOfHooks(workspace)];
  let bytes = 0;
  for (const path of queue) {
    const stats = statSync(join(workspace, path), { throwIfNoEntry: false });
    bytes += stats?.isFile() ? stats.size : 0;
    if (queue.length > MOST_FILES || bytes > MOST_BYTES) {
      throw new InputError(
        `The files that need trust, ${path} among them, pass the limit of 2,000 files or 16 MB.`,
      );
    }
    if (stats?.isFile()) files[path] = readFileSync(join(workspace, path), 'base64');
    if (!stats?.isDirectory()) continue;
    const names = readdirSync(join(workspace, path)).filter(
      (name) => !/^(node_modules|__pycache__)$/.test(name),
    );
    queue.push(...names.toSorted().map((name) => `${path}/${name}`));
  }
  return files;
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
