import { expect, test } from 'vitest';
import { detectCommands } from '../../src/machinery/project-commands.ts';
import { scratch } from '../support/scratch.ts';

const manifest = (scripts, more) => JSON.stringify({ scripts, ...more });
const TESTED = manifest({ test: 'vitest' });

test.each([
  ['nothing', {}, {}],
  [
    'npm',
    { 'package.json': manifest({ test: 'vitest', lint: 'oxlint', build: 'tsc' }) },
    { test: 'npm test', lint: 'npm run lint', build: 'npm run build' },
  ],
  [
    "npm's placeholder",
    { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) },
    {},
  ],
  ['a broken manifest', { 'package.json': '{"scripts":' }, {}],
  [
    'a manifest in UTF-16',
    { 'package.json': Buffer.from(`\ufeff${TESTED}`, 'utf16le') },
    { test: 'npm test' },
  ],
  ['pnpm', { 'package.json': TESTED, 'pnpm-lock.yaml': '' }, { test: 'pnpm test' }],
  ['yarn', { 'package.json': TESTED, 'yarn.lock': '' }, { test: 'yarn test' }],
  ['bun', { 'package.json': TESTED, 'bun.lock': '' }, { test: 'bun run test' }],
  [
    'a pinned package manager',
    { 'package.json': manifest({ test: 'x' }, { packageManager: 'pnpm@9.1.0' }) },
    { test: 'pnpm test' },
  ],
  ['bare Python tests', { 'tests/test_a.py': '' }, { test: 'python3 -m pytest' }],
  ['Python without tests', { 'pyproject.toml': '[project]\n' }, {}],
  [
    'uv',
    { 'pyproject.toml': '[tool.pytest.ini_options]\n[tool.ruff]\n', 'uv.lock': '' },
    { test: 'uv run python -m pytest', lint: 'uv run ruff check .' },
  ],
  [
    'poetry',
    { 'pyproject.toml': '[tool.poetry]\n', 'pytest.ini': '' },
    { test: 'poetry run python -m pytest' },
  ],
  [
    'cargo',
    { 'Cargo.toml': '' },
    { test: 'cargo test', lint: 'cargo clippy', build: 'cargo build' },
  ],
  [
    'go with a target of its own',
    { 'go.mod': '', Makefile: 'lint := x\r\n.PHONY: build\r\nfmt test: deps\r\n\tbuild: x\r\n' },
    { test: 'make test', lint: 'go vet ./...', build: 'go build ./...' },
  ],
  ['make', { makefile: 'all: a\ncheck: all\n' }, { test: 'make check', build: 'make all' }],
])('detects %s', (_name, files, commands) => {
  expect(detectCommands(scratch(files))).toStrictEqual(commands);
});
