import { expect, test } from 'vitest';
import { editor } from '../acp/editor.ts';
import { call } from '../support/world.ts';
import { shop, worldWith } from './support.ts';

const PATIENTLY = { timeout: 30_000 };
const use = (tool) => call(`mcp__shop__${tool}`, {});

test('a server starts on first use only, and its tools then come from the cache', async () => {
  const script = ['Hello.', use('buy'), 'Done.', 'Hello.', 'Hello.'];
  const w = await worldWith({ shop: shop() }, { script });
  await w.run('Hello');
  expect(w.logged('started')).toEqual([]);

  await w.run('Buy');
  await w.run('Hello');
  expect(w.requests[3].tools).toContain('mcp__shop__order');
  expect([w.logged('started').length, w.living()]).toEqual([1, []]);

  w.serve({ shop: shop('old') });
  await w.run('Hello');
  expect(w.requests[4].tools).not.toContain('mcp__shop__order');
});

test.each(['new', 'old'])('a change of tools is heard in the %s protocol', async (mode) => {
  const script = [use('grow'), use('look'), call('search_tools', { query: 'grown' }), 'Done.'];
  const w = await worldWith({ shop: shop(mode) }, { script });
  await w.run('Grow');
  expect(w.requests[3].last).toContain('mcp__shop__grown');
  expect(w.requests[3].tools).toEqual(w.requests[0].tools);
});

test('a crash costs one clear error, and the next call starts the server again', async () => {
  const script = [use('refuse'), use('crash'), use('buy'), 'Done.'];
  const w = await worldWith({ shop: shop('noisy') }, { script });
  const { code, stderr } = await w.run('Buy');
  expect([code, stderr]).toEqual([0, '']);
  expect(w.requests[1].last).toMatch(/tool_failed[^]*Out of stock/);
  expect(w.requests[2].last).toMatch(/"shop" failed: it exited with code 7[^]*till is on fire/);
  expect(w.requests[2].last.length).toBeLessThan(1500);
  expect(w.requests[3].last).toContain(`Sold by ${w.logged('started')[1]}`);
});

test('servers that cannot start hide no other, and leave nothing behind', async () => {
  const servers = {
    shop: shop(),
    mute: shop('mute', { timeout: 1500 }),
    gone: { command: 'no-such-program-here' },
    keyless: shop('new', { env: { KEY: '${SHOP_KEY}' } }),
  };
  const script = [call('search_tools', { query: 'buy' }), call('mcp__gone__x', {}), 'Done.'];
  const w = await worldWith(servers, { script });
  expect((await w.run('Buy')).code).toBe(0);
  const told = w.requests[1].last;
  expect(told).toContain('mcp__shop__buy');
  expect(told).toContain('"mute" gave no answer');
  expect(told).toContain('"keyless" needs SHOP_KEY');
  expect(w.requests[2].last).toContain('"no-such-program-here" was not found');
  expect(w.living()).toEqual([]);
});

test('a call that hangs is cancelled, and its server is replaced', async () => {
  const script = [use('hang'), use('buy'), 'Done.'];
  const w = await worldWith({ shop: shop('new', { timeout: 4000 }) }, { script });
  await w.run('Hang');
  expect(w.requests[1].last).toMatch(/timeout[^]*may have had its effect/);
  expect(w.requests[2].last).toContain('Sold');
  expect(w.living()).toEqual([]);
});

test.each([['SIGINT', 'Never mind'], ['SIGKILL']])(
  '%s leaves no process, and repeats no call',
  async (signal, ...words) => {
    const w = await worldWith({ shop: shop() }, { script: [use('hang'), 'Done.'] });
    const { child, done } = w.start(['run', 'Hang', ...w.modelFlags]);
    await expect.poll(() => w.logged('hanging'), PATIENTLY).toHaveLength(1);
    expect(w.living()).toHaveLength(2);
    child.kill(signal);
    await done;
    await expect.poll(w.living, PATIENTLY).toEqual([]);
    if (signal === 'SIGINT') expect(w.logged('cancelled')).toEqual(['hang']);

    await w.resume(...words);
    expect(w.requests[1].last).toContain(words.length > 0 ? 'ended midway' : 'outcome_unknown');
    expect(w.logged('hanging')).toHaveLength(1);
  },
);

test("an editor's server lives from one turn to the next, and ends with the editor", async () => {
  const w = await worldWith({}, { script: [use('buy'), 'One.', use('buy'), 'Two.'] });
  const e = await editor(w, { flags: w.modelFlags });
  const session = await e.open(w.folder, [{ name: 'shop', ...shop(), env: [] }]);
  await session.prompt('Buy');
  await session.prompt('Again');
  expect([w.logged('bought').length, w.logged('started').length]).toEqual([2, 1]);
  await e.quit();
  expect(w.living()).toEqual([]);
});
