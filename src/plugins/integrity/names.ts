/** What a file's name says about it. Paths start from the workspace's root. */

import { posix } from 'node:path';

export type Language = 'node' | 'python' | 'go' | 'rust' | 'other';

const INSTALLED = /(^|\/)(node_modules|site-packages)\//;

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

interface Setting {
  readonly name: RegExp;
  /** A new one matters only where tests in this language were there before. */
  readonly governs?: Language;
  /** It counts only where a check calls one of these. */
  readonly readers?: readonly string[];
}

const SETTINGS: readonly Setting[] = [
  { name: /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py)$/, governs: 'python' },
  { name: /^((site|user)customize\.py|\.coveragerc)$/, governs: 'python' },
  {
    name: /^(jest|vitest|ava|playwright|cypress|karma)[.-](.+\.)?(conf|setup|work)/,
    governs: 'node',
  },
  { name: /^(\.(mocha|nyc|c8|tap)rc|setupTests\.|node\.config\.json$)/, governs: 'node' },
  { name: /^vite\.config\./, governs: 'node', readers: ['vitest'] },
  { name: /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|bunfig\.toml)$/ },
  { name: /^(pnpm-workspace\.yaml|turbo\.json|nx\.json)$/, governs: 'node' },
  { name: /^(nextest\.toml|\.rspec|phpunit\.xml(\.dist)?)$/ },
  { name: /^(\.?[Jj]ustfile|Taskfile\.ya?ml|.+\.mk)$/, governs: 'other' },
  { name: /^tsconfig.*\.json$/, governs: 'node', readers: ['tsc', 'vue-tsc'] },
  { name: /^(\.eslint(rc|ignore)|eslint\.config\.)/, governs: 'node', readers: ['eslint'] },
  { name: /^biome\.jsonc?$/, readers: ['biome'] },
  { name: /^\.oxlintrc/, readers: ['oxlint'] },
  { name: /^\.?ruff\.toml$/, readers: ['ruff'] },
  { name: /^\.?mypy\.ini$/, readers: ['mypy'] },
  { name: /^\.flake8$/, readers: ['flake8'] },
  { name: /^\.golangci\./, readers: ['golangci-lint'] },
  { name: /^\.?clippy\.toml$/, readers: ['clippy'] },
];

/** `words` are those of the checks' commands. */
export function settingAt(path: string, words: ReadonlySet<string>): Setting | undefined {
  if (/(^|\/)\.cargo\/config(\.toml)?$/.test(path)) return { name: /./ };
  const name = posix.basename(path);
  return SETTINGS.find(
    (setting) =>
      setting.name.test(name) && (setting.readers?.some((one) => words.has(one)) ?? true),
  );
}

export function isInstalled(path: string): boolean {
  return INSTALLED.test(path);
}

export function languageOf(path: string): Language {
  if (/\.[cm]?[jt]sx?$/.test(path)) return 'node';
  if (path.endsWith('.py')) return 'python';
  if (path.endsWith('.go')) return 'go';
  return path.endsWith('.rs') ? 'rust' : 'other';
}

export function stemOf(path: string): string {
  return posix.parse(path).name;
}

/** On Windows, a path on another drive stays absolute. */
export function isOutside(path: string): boolean {
  return /^(\.\.(\/|$)|\w:)/.test(path);
}

export function isBelow(folder: string, path: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** The folders around a path, innermost first. The last is the root, `.`. */
export function foldersAround(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' || folder === path ? ['.'] : [folder, ...foldersAround(folder)];
}
