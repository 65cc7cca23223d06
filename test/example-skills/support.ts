import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/needs.ts';
import { scratch } from '../support/scratch.ts';

export const example = (name, path = '') => join(ROOT, 'examples', name, path);
export const scripts = (name) => example(name, `.agents/skills/${name}/scripts`);

export function runScript(path, args, { cwd, env = {}, node = [] }) {
  const options = { cwd, env, encoding: 'utf8' };
  const { status, stdout, stderr } = spawnSync(process.execPath, [...node, path, ...args], options);
  return { code: status, stdout, stderr };
}

/**
 * A folder of stand-in programs. Each answers only the command lines that are listed for it, with
 * a text or `{ stderr, code }`, and notes every call.
 */
export function fakePrograms(programs) {
  const source = (name, answers) => `#!${process.execPath}
const args = process.argv.slice(2);
require('node:fs').appendFileSync(__dirname + '/calls', JSON.stringify(['${name}', ...args]) + '\\n');
const answer = ${JSON.stringify(answers)}[args.join(' ')] ?? { stderr: 'unexpected: ' + args, code: 1 };
if (typeof answer === 'string') process.stdout.write(answer);
else { console.error(answer.stderr); process.exitCode = answer.code; }
`;
  const entries = Object.entries(programs);
  const folder = scratch(Object.fromEntries(entries.map(([name, a]) => [name, source(name, a)])));
  for (const [name] of entries) chmodSync(join(folder, name), 0o755);
  const log = join(folder, 'calls');
  const lines = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
  return { folder, calls: () => lines().map((line) => JSON.parse(line)) };
}
