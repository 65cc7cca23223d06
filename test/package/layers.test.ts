import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';
import { launch } from './support.ts';

const FILES = {
  core: 'core/one.ts',
  kernel: 'kernel/one.ts',
  machinery: 'machinery/one.ts',
  runtime: 'runtime/one.ts',
  api: 'api.ts',
  settings: 'settings/one.ts',
  adapter: 'adapters/some/one.ts',
  plugin: 'plugins/some/one.ts',
  otherPlugin: 'plugins/other/one.ts',
  compose: 'compose.ts',
  operations: 'operations/one.ts',
  host: 'hosts/some/one.ts',
};

const BELOW_COMPOSE = ['core', 'kernel', 'machinery', 'runtime', 'api', 'settings'];

/** What each layer may import, besides itself. All else must fail the lint. */
const ALLOWED = {
  core: [],
  kernel: [],
  machinery: ['core'],
  runtime: ['core', 'kernel', 'machinery'],
  api: ['core', 'kernel', 'machinery', 'runtime'],
  settings: ['core', 'machinery'],
  adapter: ['core', 'machinery'],
  plugin: ['api', 'machinery'],
  compose: [...BELOW_COMPOSE, 'adapter', 'plugin', 'otherPlugin'],
  operations: [...BELOW_COMPOSE, 'compose'],
  host: [...BELOW_COMPOSE, 'compose', 'operations'],
};

const WITHOUT_NODE = ['core', 'kernel', 'runtime'];

const FORMS = {
  'an import': (path) => `import '${path}';`,
  'an import of a type': (path, line) => `import type { T as T${line} } from '${path}';`,
  'a re-export': (path) => `export * from '${path}';`,
  'a lazy import': (path) => `void import('${path}');`,
};

const TARGETS = [...Object.keys(FILES), 'node'];

function specifier(from, to) {
  if (to === 'node') return 'node:fs';
  const path = posix.relative(posix.dirname(FILES[from]), FILES[to]);
  return path.startsWith('.') ? path : `./${path}`;
}

function isAllowed(from, to) {
  if (to === 'node') return !WITHOUT_NODE.includes(from);
  return from === to || ALLOWED[from].includes(to);
}

test.each(Object.keys(FORMS))(
  '%s fails the lint in each wrong direction, and in no other',
  async (form) => {
    const layers = Object.keys(ALLOWED);
    const sources = layers.map((from) => [
      `src/${FILES[from]}`,
      TARGETS.map((to, line) => FORMS[form](specifier(from, to), line)).join('\n'),
    ]);
    const cwd = scratch({
      ...Object.fromEntries(sources),
      '.oxlintrc.json': readFileSync(join(ROOT, '.oxlintrc.json')),
    });
    const oxlint = join(ROOT, 'node_modules', 'oxlint', 'bin', 'oxlint');
    const { stdout } = await launch(process.execPath, [oxlint, '--format=json'], { cwd }).done;

    const refused = JSON.parse(stdout)
      .diagnostics.filter(
        ({ code, severity }) => code.includes('no-restricted-imports') && severity === 'error',
      )
      .map(({ filename, labels }) => `${filename} → ${TARGETS[labels[0].span.line - 1]}`);
    const wrong = layers.flatMap((from) =>
      TARGETS.filter((to) => !isAllowed(from, to)).map((to) => `src/${FILES[from]} → ${to}`),
    );
    expect(new Set(refused)).toEqual(new Set(wrong));
  },
);
