/**
 * Plants a fault in two public projects, and has the built command take each from failing to
 * `verified` by its own test suite. The model is scripted. It needs npm, python3, tar and the
 * registries, so it is no part of `npm test`: run `npm run real-projects`.
 */

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { scriptedServer } from '../test/support/scripted-server/index.ts';
import { downloadEnv } from './download-env.ts';

interface Project {
  readonly name: string;
  /** Gives the project's folder, with its test runner installed. */
  fetch(): string;
  readonly task: string;
  readonly check: string;
  readonly tests: string;
  readonly path: string;
  readonly sound: string;
  readonly faulty: string;
  /** What the model greps for. */
  readonly pattern: string;
  /** What the model must be told of the failure. */
  readonly clues: readonly string[];
}

const COMMAND = resolve(import.meta.dirname, '..', 'bin', 'waymark.cjs');
const SCRATCH = mkdtempSync(join(tmpdir(), 'waymark-real-projects-'));
const ENV = { ...downloadEnv(), PATH: process.env.PATH, HOME: join(SCRATCH, 'home') };

function execute(program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd: SCRATCH, env: ENV, stdio: ['ignore', 'ignore', 'inherit'] });
}

const PROJECTS: readonly Project[] = [
  {
    name: 'minimist 1.2.8',
    fetch() {
      execute('npm', 'install', '--silent', '--prefix=.', 'tape@5.9.0');
      execute('npm', 'pack', '--silent', 'minimist@1.2.8');
      execute('tar', 'xzf', 'minimist-1.2.8.tgz');
      return join(SCRATCH, 'package');
    },
    task: 'Hexadecimal arguments are no longer read as numbers. Fix that.',
    check: '../node_modules/.bin/tape "test/*.js"',
    tests: 'test/**',
    path: 'index.js',
    sound: '/^0x[0-9a-f]+$/i',
    faulty: '/^0x[0-9]+$/i',
    pattern: 'function isNumber',
    clues: ['not ok', '0xdeadbeef', 'test/num.js', '# fail'],
  },
  {
    name: 'toolz 1.0.0',
    fetch() {
      execute('python3', '-m', 'venv', 'venv');
      execute('venv/bin/pip', 'install', '--quiet', 'pytest==8.3.4');
      execute(
        'venv/bin/pip',
        'download',
        '--quiet',
        '--no-deps',
        '--no-binary=toolz',
        'toolz==1.0.0',
      );
      execute('tar', 'xzf', 'toolz-1.0.0.tar.gz');
      return join(SCRATCH, 'toolz-1.0.0');
    },
    task: 'unique() ignores its key. Fix that.',
    check: '../venv/bin/python -m pytest --verbose --doctest-modules toolz',
    tests: '**/tests/**',
    path: 'toolz/itertoolz.py',
    sound: 'seen_add(val)\n                yield item',
    faulty: 'seen_add(item)  # seen\n                yield item',
    pattern: '^def unique',
    clues: ['test_unique', 'AssertionError', 'test_itertoolz.py:', ' failed, '],
  },
];

function scriptFor({ path, pattern, faulty, sound }: Project): object[] {
  const call = (name: string, input: object): object => ({ calls: [{ name, arguments: input }] });
  return [
    { text: 'Fixed. All tests pass.' },
    call('grep', { pattern }),
    call('read', { path }),
    call('edit', { path, old_string: faulty, new_string: sound }),
    { text: `The fault was in ${path}, and is now fixed.` },
  ];
}

async function prove(project: Project): Promise<void> {
  console.log(`\n== ${project.name}`);
  const cwd = project.fetch();
  const file = join(cwd, project.path);
  const original = readFileSync(file, 'utf8');
  assert(original.includes(project.sound), 'there is no place for the fault');
  writeFileSync(
    file,
    original.replace(project.sound, () => project.faulty),
  );

  const server = await scriptedServer(scriptFor(project));
  const contract = [project.task, '--check', project.check, '--protect', project.tests];
  const model = ['--model', 'compatible/scripted', '--base-url', server.url];
  const waymark = spawn(
    process.execPath,
    [COMMAND, 'run', ...contract, ...model, '--require-verified'],
    {
      cwd,
      env: ENV,
      stdio: ['ignore', 'inherit', 'inherit'],
    },
  );
  const [code] = await once(waymark, 'exit');
  await server.close();

  const [, rejection = '', matches = ''] = server.requests.map((request) => request.last);
  console.log(`\nAfter its false claim, the model was sent:\n${rejection}`);
  assert.equal(code, 0, 'the run did not end as verified');
  assert.deepEqual(server.refusals, []);
  for (const clue of project.clues)
    assert(rejection.includes(clue), `the model was not sent "${clue}"`);
  assert(matches.includes(project.path), 'grep did not find the file');
  assert.equal(readFileSync(file, 'utf8'), original);
}

mkdirSync(ENV.HOME);
for (const project of PROJECTS) await prove(project);
console.log(`\nBoth went from failing to verified. The copies are in ${SCRATCH}.`);
