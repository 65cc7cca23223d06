import { exec } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { COMMAND, world } from '../support/world.ts';
import { KEY, REFUSED } from './support.ts';

/** Faults that are planted in Node's own functions, before Waymark starts. */
const FAULTS = {
  'at the top': 'AbortSignal.any = fail',
  'in a step': 'AbortSignal.prototype.throwIfAborted = fail',
  'in a timer': 'AbortSignal.any = ([one]) => (setTimeout(fail), one)',
  'in a promise': 'AbortSignal.any = ([one]) => (Promise.resolve().then(fail), one)',
};

async function crashed(fault) {
  const w = await world({
    env: { SHOP_TOKEN: KEY },
    script: ({ last }) => (last.includes('Diagnose') ? 'A planted fault.' : { silent: true }),
  });
  const home = join(w.base, "it's home");
  const fail = 'function fail() { throw new TypeError("planted " + process.env.SHOP_TOKEN) }';
  writeFiles(w.base, { 'fault.cjs': `${fail}\n${fault}` });
  const env = { WAYMARK_HOME: home, NODE_OPTIONS: `--require ${w.base}/fault.cjs` };
  const { code, stdout, stderr } = await w.start(['run', `Use ${KEY}`, ...w.modelFlags], { env })
    .done;
  const [name] = readdirSync(join(home, 'crashes'));
  return { w, home, code, said: stdout + stderr, report: join(home, 'crashes', name) };
}

test.each(Object.keys(FAULTS))('a fault %s leaves a masked report', async (where) => {
  const { code, said, report } = await crashed(FAULTS[where]);
  const text = readFileSync(report, 'utf8');
  expect(code).toBe(1);
  expect(said).toContain(report);
  expect(text).toMatch(/TypeError: planted \[secret:SHOP_TOKEN\]\n +at /);
  expect(said + text).not.toContain(KEY);
  expect(statSync(report).mode & 0o777).toBe(0o600);
});

test("doctor's command has the report diagnosed", async () => {
  const { w, home } = await crashed(FAULTS['at the top']);
  writeFiles(home, { 'config.yaml': `model: compatible/m\nbaseUrl: ${w.server.url}` });
  writeFiles(w.base, { waymark: `#!/bin/sh\nexec node '${COMMAND}' "$@"` });
  chmodSync(join(w.base, 'waymark'), 0o755);
  const env = { ...w.env, WAYMARK_HOME: home, PATH: `${w.base}:${w.env.PATH}` };

  const { result } = await w.start(['doctor', '--json', '--model', 'nowhere'], { env }).done;
  const { fix } = result.checks.find(({ name }) => name === 'crash');
  const { stdout } = await promisify(exec)(fix, { env, cwd: w.folder });
  expect(stdout).toContain('A planted fault.');
  expect(w.requests.at(-1).last).toContain('TypeError: planted');
});

test("a provider's failure is no crash", async () => {
  const w = await world({ script: [REFUSED] });
  expect((await w.run('Hi')).result.status).toBe('failed');
  expect(existsSync(join(w.home, '.waymark', 'crashes'))).toBe(false);
});
