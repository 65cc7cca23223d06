import { expect, onTestFinished, test, vi } from 'vitest';
import { checkedHost } from '../../src/compose/user-plugins/checked-host.ts';
import { plugged } from '../plugin-ports/support.ts';
import { call } from '../support/world.ts';
import { heard } from './support.ts';

test('a tool is signalled at its own timeout, and the model hears whose it is', async () => {
  const w = await plugged(
    `host.tool({ name: 'slow', description: 'Waits.', permission: 'read-only', timeout: 0.1,
      run: (_, { signal }) => new Promise((done) => signal.addEventListener('abort', done)) });`,
    { script: [call('slow', {}), 'Done.'] },
  );
  expect((await w.run('Go')).result.status).toBe('answered');
  expect(heard(w)[0]).toMatch(/slow.*mine.*more than 0.1s/);
});

test('what never settles is given up on: a tool fails, a guard denies, a check does not hold', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const got = {};
  const slots = ['tool', 'guard', 'evidence'].map((name) => [name, (one) => (got[name] = one)]);
  const belongings = { run: (work) => work() };
  const host = checkedHost(Object.fromEntries(slots), {
    name: 'mine',
    builtInTools: [],
    belongings,
  });
  const never = () => new Promise(() => {});
  const tool = { name: 'slow', description: 'Waits.', permission: 'write', run: never };
  expect(() => host.tool({ ...tool, timeout: 'soon' })).toThrow('must be a duration');
  host.tool(tool);
  host.guard(never);
  host.evidence({ name: 'slow', judge: 'program', describe: never, check: never });

  const run = { signal: new AbortController().signal };
  const outcomes = Promise.all([
    got.tool.run({}, run).catch(({ message }) => message),
    got.guard({ kind: 'exec' }, run),
    got.evidence.check({ kind: 'plugin', subject: 'slow' }, run),
  ]);
  await vi.advanceTimersByTimeAsync(610_000);
  expect(await outcomes).toMatchObject([
    expect.stringMatching(/"mine".*10m/),
    { decision: 'deny', reason: expect.stringMatching(/"mine".*30s/) },
    { held: false, output: expect.stringMatching(/"mine".*10m/) },
  ]);
});
