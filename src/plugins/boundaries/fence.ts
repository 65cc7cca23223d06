import { join, relative, sep } from 'node:path';
import type { Layout } from '../../api.ts';
import { bothNames, inspect } from '../../machinery/disk.ts';
import {
  type Anchored,
  atAnyDepth,
  matchExactly,
  type PathTest,
  readingsOf,
} from '../../machinery/globs.ts';
import { isInside } from '../../machinery/paths.ts';
import { TRUSTED_PATHS } from '../../machinery/sensitive-paths.ts';
import { gitControls, namesGitControl } from './git.ts';

/** Why a path may not change. Only `control` yields to an approval. */
export type Reason = 'protected' | 'denied' | 'unlisted' | 'control';

export interface Limits {
  readonly protect: readonly string[];
  readonly write?: readonly string[];
  readonly denied: readonly string[];
}

/** Where a run may not write. Links in its globs are resolved once, so a later link moves nothing. */
export class Fence {
  readonly limits: Limits;
  readonly layout: Layout;
  /** Where the paths that are protected or denied are to be found. */
  readonly anchors: readonly Anchored[];
  readonly #isProtected: PathTest;
  readonly #isDenied: PathTest;
  readonly #isListed: PathTest | undefined;
  readonly #listedBases: ReadonlySet<string>;

  constructor(limits: Limits, layout: Layout) {
    const { cwd, workspace } = layout;
    const [protect, denied] = [limits.protect.map(atAnyDepth), limits.denied.map(atAnyDepth)];
    this.limits = limits;
    this.layout = layout;
    this.anchors = [...anchorsOf(protect, cwd), ...anchorsOf(denied, workspace)];
    this.#isProtected = matchExactly(protect, cwd);
    this.#isDenied = matchExactly(denied, workspace);
    this.#isListed = limits.write && matchExactly(limits.write, cwd);
    this.#listedBases = new Set(anchorsOf(limits.write ?? [], cwd).map(({ base }) => base));
  }

  /** What the contract and the rules say of an absolute path. */
  reasonFor(path: string): Reason | undefined {
    return this.barOn(path) ?? (this.isUnlisted(path) ? 'unlisted' : undefined);
  }

  barOn(path: string): Reason | undefined {
    if (this.#isProtected(path)) return 'protected';
    return this.#isDenied(path) ? 'denied' : undefined;
  }

  /** A link in the place of `out` would open another folder to `out/**` once the run is resumed. */
  isUnlisted(path: string): boolean {
    const root = this.layout.workspace;
    if (!this.#isListed || !(path.startsWith(root + sep) || isInside(root, path))) return false;
    if (!this.#isListed(path)) return true;
    return this.#listedBases.has(path) && inspect(path)?.isSymbolicLink() === true;
  }
}

function anchorsOf(globs: readonly string[], cwd: string): Anchored[] {
  return globs.filter((glob) => !glob.startsWith('!')).flatMap((glob) => readingsOf(glob, cwd));
}

/** The files and folders that decide what Waymark and git run, as things stand. */
export function controlsOf(layout: Layout, repositories: readonly string[]): string[] {
  const places = [
    ...TRUSTED_PATHS.map((path) => join(layout.workspace, path)).flatMap(bothNames),
    ...repositories.flatMap((top) => gitControls(top, layout.userHome)),
    join(layout.home, 'config.yaml'),
  ];
  return [...new Set(places)];
}

/** In any letter case, since the file may later be checked out where case is ignored. */
export function isControl(path: string, controls: readonly string[], root: string): boolean {
  const folded = path.toLowerCase();
  return (
    namesGitControl(fromRoot(root, path)) ||
    controls.some((place) => isInside(place.toLowerCase(), folded))
  );
}

/** As snapshots name a path. It is asked of every file, and `relative` is slow. */
export function fromRoot(root: string, path: string): string {
  const route = path.startsWith(root + sep) ? path.slice(root.length + 1) : relative(root, path);
  return sep === '/' ? route : route.replaceAll(sep, '/');
}
