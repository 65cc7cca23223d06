import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Layout } from '../../core/events.ts';
import { existing, existingIn, isWithin, realPathOf, textOf } from '../../machinery/disk.ts';
import { splitGlob } from '../../machinery/globs.ts';
import { resolvePath } from '../../machinery/paths.ts';
import {
  CREDENTIAL_PATHS,
  SETTINGS_WITH_TOKENS,
  SYSTEM_CREDENTIALS,
  TRUSTED_PATHS,
} from '../../machinery/sensitive-paths.ts';
import { gitFoldersOf } from './git-folders.ts';
import { condensed, findMatches } from './matches.ts';
import type { Limits, SandboxOptions } from './options.ts';
import { withoutTokens } from './tokens.ts';

/** Up to so many files are held one by one, which lets a suite write beside them. */
const FEW_FILES = 48;
/** Each path costs every command time. Changes to those beyond are only undone afterwards. */
const MOST_PATHS = 300;

/** What one command may do with files. All paths are real, and exist. */
export interface Access {
  readonly layout: Layout;
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  /** What the user's rules hide. */
  readonly hidden: readonly string[];
  readonly credentials: readonly string[];
  /** Settings that hold a token, each with its text less the token. */
  readonly redacted: ReadonlyMap<string, string>;
}

/** Globs are searched once. What is cheap to look up is looked up for each command. */
export class AccessRules {
  readonly #options: SandboxOptions;
  readonly #layout: Layout;
  #hidden: readonly string[] | undefined;
  #found: { key: string; outside: string[]; guarded: string[] } | undefined;

  constructor(options: SandboxOptions) {
    this.#options = options;
    this.#layout = realLayout(options.layout);
  }

  under({ write = [], protect }: Limits): Access {
    const layout = this.#layout;
    const { workspace, userHome } = layout;
    const key = JSON.stringify([write, protect]);
    if (this.#found?.key !== key) {
      this.#found = {
        key,
        outside: foldersOutside(write, layout),
        guarded: this.#guarded(protect),
      };
    }
    this.#hidden ??= condensed(findMatches(this.#options.hidden, workspace));

    const git = gitFoldersOf(workspace);
    const trusted = TRUSTED_PATHS.map((path) => `${workspace}/${path}`);
    // A path that has become a link would open whatever it leads to.
    const opened = [...git.folders, ...this.#found.outside].filter((at) => realPathOf(at) === at);
    return {
      layout,
      writable: [workspace, ...opened],
      readOnly: existing([...git.controls, ...trusted, ...this.#found.guarded]),
      hidden: existing(this.#hidden),
      credentials: [...existingIn(userHome, CREDENTIAL_PATHS), ...existing(SYSTEM_CREDENTIALS)],
      redacted: redactedSettings(userHome),
    };
  }

  #guarded(protect: readonly string[]): string[] {
    const { cwd, workspace } = this.#layout;
    return [findMatches(protect, cwd), findMatches(this.#options.readOnly, workspace)]
      .flatMap((found) => (found.files.length <= FEW_FILES ? found.files : condensed(found)))
      .slice(0, MOST_PATHS);
  }
}

export function realLayout(layout: Layout): Layout {
  const real = (key: 'workspace' | 'cwd' | 'home' | 'userHome' | 'outputs') =>
    resolvePath('/', layout[key]);
  return {
    workspace: real('workspace'),
    cwd: real('cwd'),
    home: real('home'),
    userHome: real('userHome'),
    outputs: real('outputs'),
  };
}

/** Only what is outside as written: a run can make a link that leads anywhere. */
function foldersOutside(globs: readonly string[], { cwd, workspace, userHome }: Layout): string[] {
  return globs
    .map((glob) => glob.replace(/^~(?=\/|$)/, () => userHome))
    .filter((glob) => !glob.startsWith('!') && !isWithin(workspace, resolve(cwd, glob)))
    .map((glob) => {
      const { base, rest } = splitGlob(glob, cwd);
      if (rest !== '' || glob.endsWith('/')) tryToMake(base);
      return base;
    });
}

function tryToMake(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // The command that writes there reports it.
  }
}

function redactedSettings(userHome: string): Map<string, string> {
  const redacted = new Map<string, string>();
  for (const path of existingIn(userHome, SETTINGS_WITH_TOKENS)) {
    const text = textOf(path);
    const clean = withoutTokens(text);
    if (clean !== text) redacted.set(path, clean);
  }
  return redacted;
}
