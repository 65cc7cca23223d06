/** Written anew whenever the code beside them runs, so `test/**` doesn't mean them. */
export const CACHES: ReadonlySet<string> = new Set([
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.nyc_output',
  '.turbo',
  '.parcel-cache',
  '.ipynb_checkpoints',
  '.zig-cache',
]);

/** What a package manager fills. */
export const DEPENDENCIES: ReadonlySet<string> = new Set([
  'node_modules',
  'bower_components',
  '.pnpm-store',
  '.npm',
  '__pypackages__',
  '.venv',
  '.tox',
  '.nox',
  '.gradle',
  '.dart_tool',
  '.terraform',
  '.eggs',
  '.stack-work',
]);

export const REPOSITORY_FOLDERS: ReadonlySet<string> = new Set(['.git', '.hg', '.svn', '.jj']);

/** Tools fill and rewrite these, and they are large, so no search leads into them unasked. */
export const GENERATED: ReadonlySet<string> = new Set([
  ...CACHES,
  ...DEPENDENCIES,
  ...REPOSITORY_FOLDERS,
]);
