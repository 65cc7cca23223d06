/** Tells from a project's files how it is tested, linted and built. Nothing is run. */

import { join } from 'node:path';
import { isObject, type JsonObject } from '../core/json.ts';
import { entriesOf, orNothing, statOf } from './disk.ts';
import { readUserText } from './encoding.ts';

/** Shell commands, to be run in the project's folder. */
export interface ProjectCommands {
  readonly test?: string;
  readonly lint?: string;
  readonly build?: string;
}

const LOCK_FILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
};

const PYTHON_SETTINGS = [
  'pyproject.toml',
  'setup.cfg',
  'tox.ini',
  'requirements.txt',
  'requirements-dev.txt',
];

/** Commands that the project wrote for itself come before those that its tools bring. */
export function detectCommands(folder: string): ProjectCommands {
  const found = [fromPackage, fromMakefile, fromPython, fromCargo, fromGo].map((detect) =>
    detect(folder),
  );
  const commands: Record<string, string> = {};
  for (const kind of ['test', 'lint', 'build'] as const) {
    const command = found.find((each) => each[kind])?.[kind];
    if (command) commands[kind] = command;
  }
  return commands;
}

function fromPackage(folder: string): ProjectCommands {
  const manifest: unknown = orNothing(() => JSON.parse(textIn(folder, 'package.json')));
  if (!isObject(manifest) || !isObject(manifest.scripts)) return {};
  const { scripts } = manifest;
  const tool = packageManager(folder, manifest);
  const run = (name: string): string | undefined => {
    const script = scripts[name];
    if (typeof script !== 'string' || !script.trim()) return undefined;
    if (/no tests? specified/i.test(script)) return undefined;
    // A watcher never exits.
    if (/\s--watch(All)?(?!=| false)\b(?!-)/.test(script)) return undefined;
    // `bun test` is Bun's own runner, and not the script.
    return name === 'test' && tool !== 'bun' ? `${tool} test` : `${tool} run ${name}`;
  };
  return { test: run('test'), lint: run('lint'), build: run('build') };
}

function packageManager(folder: string, { packageManager: pinned }: JsonObject): string {
  const named = typeof pinned === 'string' && /^(npm|pnpm|yarn|bun)@/.exec(pinned)?.[1];
  const locked = Object.entries(LOCK_FILES).find(([, names]) => has(folder, ...names))?.[0];
  return named || locked || 'npm';
}

function fromMakefile(folder: string): ProjectCommands {
  const text = ['GNUmakefile', 'makefile', 'Makefile']
    .map((name) => textIn(folder, name))
    .find(Boolean);
  const rules = text?.match(/^\w[\w .-]*(?=:(?!:*=))/gm) ?? [];
  const targets = new Set(rules.flatMap((rule) => rule.split(' ')));
  const make = (...names: string[]): string | undefined => {
    const target = names.find((name) => targets.has(name));
    return target && `make ${target}`;
  };
  return { test: make('test', 'tests', 'check'), lint: make('lint'), build: make('build', 'all') };
}

function fromPython(folder: string): ProjectCommands {
  const settings = PYTHON_SETTINGS.map((name) => textIn(folder, name)).join('\n');
  const hasTests = ['.', 'tests', 'test'].some((inner) =>
    entriesOf(join(folder, inner)).some(({ name }) =>
      /^(test_.*|.*_test|conftest)\.py$/.test(name),
    ),
  );
  const usesPytest = hasTests || has(folder, 'pytest.ini') || /\bpytest\b/.test(settings);
  const usesRuff = has(folder, 'ruff.toml', '.ruff.toml') || /\bruff\b/.test(settings);
  const runner = pythonRunner(folder, settings);
  // As a module, pytest also finds the code of a project that is not installed.
  const pytest = `${runner}${runner ? 'python' : 'python3'} -m pytest`;
  return {
    test: usesPytest ? pytest : undefined,
    lint: usesRuff ? `${runner}ruff check .` : undefined,
  };
}

/** What goes before a program of the project's environment. */
function pythonRunner(folder: string, settings: string): string {
  if (has(folder, 'uv.lock')) return 'uv run ';
  if (has(folder, 'poetry.lock') || settings.includes('[tool.poetry')) return 'poetry run ';
  return has(folder, '.venv/bin/python') ? '.venv/bin/' : '';
}

function fromCargo(folder: string): ProjectCommands {
  if (!has(folder, 'Cargo.toml')) return {};
  return { test: 'cargo test', lint: 'cargo clippy', build: 'cargo build' };
}

function fromGo(folder: string): ProjectCommands {
  if (!has(folder, 'go.mod')) return {};
  return { test: 'go test ./...', lint: 'go vet ./...', build: 'go build ./...' };
}

function has(folder: string, ...names: string[]): boolean {
  return names.some((name) => statOf(join(folder, name))?.isFile());
}

function textIn(folder: string, name: string): string {
  return orNothing(() => readUserText(join(folder, name))) ?? '';
}
