/** Restores the parts of a manifest that define checks, and keeps the rest, such as dependencies. */

import { parse, stringify } from 'smol-toml';
import { canonical, isObject } from '../../api.ts';
import type { Language } from './names.ts';

/** Both texts are laid out alike, so that they differ in the restored parts alone. */
export interface Restoration {
  readonly restored: string;
  readonly current: string;
  /** Nothing else in the file has changed. */
  readonly isAll: boolean;
}

/** Throws where a text can't be parsed. `words` are those of the checks' commands. */
type Restore = (before: string | undefined, now: string, words: ReadonlySet<string>) => Restoration;

type Table = Record<string, unknown>;

const PACKAGE_KEYS = 'jest mocha ava vitest tap c8 nyc eslintConfig config'.split(' ');
const PYTHON_TOOLS = 'pytest coverage tox poe pdm.scripts hatch.envs mypy ruff pyright'.split(' ');
const CARGO_KEYS = [
  ...'test lints workspace.lints workspace.default-members package.autotests'.split(' '),
  ...'lib.test lib.doctest lib.harness profile.test'.split(' '),
  ...'profile.dev.overflow-checks profile.dev.debug-assertions'.split(' '),
];
const INI_SECTION = /^\[(tool:pytest|coverage:|tox:|testenv|flake8|mypy|aliases)/;

export const MANIFESTS: ReadonlyMap<string, { governs: Language; restore: Restore }> = new Map([
  ['package.json', { governs: 'node', restore: restorePackage }],
  ['pyproject.toml', { governs: 'python', restore: restorePyproject }],
  ['setup.cfg', { governs: 'python', restore: restoreSetupCfg }],
  ['Cargo.toml', { governs: 'rust', restore: restoreCargo }],
]);

/** Without the placeholder that `npm init` writes, which is no check. */
export function scriptsOf(manifest: string | undefined): Record<string, string> {
  try {
    const scripts = Object.entries(tableOf(tableOf(JSON.parse(manifest ?? '{}')).scripts));
    const isReal = (entry: [string, unknown]): entry is [string, string] =>
      typeof entry[1] === 'string' && !entry[1].includes('Error: no test specified');
    return Object.fromEntries(scripts.filter(isReal));
  } catch {
    return {};
  }
}

function restorePackage(before = '{}', now: string, words: ReadonlySet<string>): Restoration {
  const [old, restored] = [tableOf(JSON.parse(before)), tableOf(JSON.parse(now))];
  const oldScripts = scriptsOf(before);
  for (const name of Object.keys({ ...oldScripts, ...scriptsOf(now) })) {
    const main = name.replace(/^(pre|post)/, '');
    const isCalled = words.has(name) || words.has(main) || /^test\b/.test(main);
    // A new script stays, unless it hooks into one that was there.
    const wasThere = Object.hasOwn(oldScripts, name) || Object.hasOwn(oldScripts, main);
    if (isCalled && wasThere) copyKey(old, restored, ['scripts', name]);
  }
  for (const key of PACKAGE_KEYS) copyKey(old, restored, [key]);
  restoreMembers(old, restored, 'workspaces');

  const print = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;
  const isAll = canonical(restored) === canonical(old);
  return { restored: print(restored), current: print(JSON.parse(now)), isAll };
}

function restorePyproject(before = '', now: string): Restoration {
  return restoreToml(before, now, (old, restored) => {
    for (const tool of PYTHON_TOOLS) copyKey(old, restored, ['tool', ...tool.split('.')]);
    copyKey(old, restored, ['project', 'entry-points', 'pytest11']);
  });
}

function restoreCargo(before = '', now: string): Restoration {
  return restoreToml(before, now, (old, restored) => {
    for (const key of CARGO_KEYS) copyKey(old, restored, key.split('.'));
    restoreMembers(tableOf(old.workspace), tableOf(restored.workspace), 'members');
    for (const binary of listOf(restored.bin).map(tableOf)) {
      const original = listOf(old.bin).find((one) => tableOf(one).name === binary.name);
      for (const key of ['test', 'harness']) copyKey(tableOf(original), binary, [key]);
    }
  });
}

function restoreToml(before: string, now: string, edit: (old: Table, into: Table) => void) {
  // These two options keep 1 and 1.0 apart.
  const read = (text: string): Table => parse(text, { integersAsBigInt: true });
  const print = (table: Table): string => stringify(table, { numbersAsFloat: true });
  const [old, table] = [read(before), read(now)];
  edit(old, table);
  const restored = print(table);
  const comments = (text: string): string => (text.match(/#.*/g) ?? []).join('\n');
  const isAll = restored === print(old) && comments(before) === comments(now);
  return { restored, current: print(read(now)), isAll };
}

function restoreSetupCfg(before = '', now: string): Restoration {
  const sections = (text: string, defining: boolean): string =>
    text
      .split(/^(?=\[)/m)
      .filter((section) => section.trim() !== '' && INI_SECTION.test(section) === defining)
      .map((section) => `${section.trimEnd()}\n\n`)
      .join('');
  const rest = sections(now, false);
  return {
    restored: rest + sections(before, true),
    current: rest + sections(now, true),
    isAll: rest === sections(before, false),
  };
}

/** A member that was dropped comes back, and a new one stays. */
function restoreMembers(old: Table, restored: Table, key: string): void {
  const members = listOf(restored[key]);
  const dropped = listOf(old[key]).filter((member) => !members.includes(member));
  if (dropped.length > 0) restored[key] = [...members, ...dropped];
}

function copyKey(from: Table, into: Table, [key = '', ...rest]: readonly string[]): void {
  if (rest.length > 0) {
    const inner = tableOf(into[key]);
    const hadKeys = Object.keys(inner).length > 0;
    copyKey(tableOf(from[key]), inner, rest);
    if (Object.keys(inner).length > 0) into[key] = inner;
    else if (hadKeys && from[key] === undefined) delete into[key];
  } else if (from[key] === undefined) delete into[key];
  else into[key] = from[key];
}

function tableOf(value: unknown): Table {
  return isObject(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
