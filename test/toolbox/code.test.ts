import { globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { bash, call, world } from '../support/world.ts';

const code = (text) => call('run_code', { code: text });
const config = (permissions) => ({
  '../home/.waymark/config.yaml': JSON.stringify({ permissions }),
});
const ASK_FOR_PAY = config({ ask: ['bash(echo pay*)'] });
const until = (holds) => vi.waitUntil(holds, { timeout: 30_000, interval: 20 });

/** What the model hears of each piece of code. */
async function outcomes(pieces, options = {}) {
  const place = await world({ ...options, script: [...pieces.map(code), 'Done.'] });
  const { result } = await place.run('Work');
  expect(result.status).toBe('answered');
  return { ...place, heard: place.requests.slice(1).map(({ last }) => last) };
}

test('results are uncut, parsed and masked, and only the return value enters the window', async () => {
  const secret = 'sk-0123456789abcdefghij0123456789';
  const rows = Array.from({ length: 9000 }, (_, id) => ({ id, note: `row-marker ${id}` }));
  const { heard, requests, home } = await outcomes(
    [
      `const text = await tools.read({ path: 'rows.json' });
       const parsed = await tools.bash({ command: 'cat rows.json' });
       const lines = await tools.grep({ pattern: 'row-marker' });
       console.log('unseen');
       return [JSON.parse(text).length, parsed.length, JSON.parse(parsed).length, lines.split('\\n').length];`,
      `return [...(await tools.read({ path: 'note.txt' }))].join(' ');`,
    ],
    {
      files: { 'rows.json': JSON.stringify(rows, null, 1), 'note.txt': `key ${secret}` },
      env: { SHOP_API_KEY: secret },
    },
  );
  expect(heard[0]).toBe('[9000,9000,9000,9000]');
  expect(heard[1].replaceAll(' ', '')).toMatch(/^key/);
  expect(heard[1].replaceAll(' ', '')).not.toContain(secret);
  expect(requests.at(-1).raw).not.toContain('row-marker 1');
  const journal = globSync(join(home, '.waymark/journal.db*')).map((file) => readFileSync(file));
  expect(journal.length).toBeGreaterThan(0);
  expect(Buffer.concat(journal).includes('row-marker 4500')).toBe(false);
});

test('a failure says where in the code it was', async () => {
  const { heard } = await outcomes([
    'const a = 1;\nconst b = ;',
    'const a = null;\n\nreturn a.name;',
    "await tools.glob({ pattern: '*' });\nawait tools.read({ path: 'none.txt' });",
    'try { await tools.nothing() } catch (error) { return error.error_type }',
    'const f = () => f() + 1;\nreturn f();',
    'await new Promise(() => {});',
    "tools.read({ path: 'none.txt' }); return 'sent';",
    "return tools.call_tool({ name: 'run_code', code: 'return 1' });",
  ]);
  expect(heard[0]).toMatch(/where: run_code, line 2: const b = ;[^]*SyntaxError/);
  expect(heard[1]).toMatch(/line 3: return a.name;[^]*TypeError/);
  expect(heard[2]).toMatch(/line 2: await tools.read[^]*not_found[^]*1 call succeeded/);
  expect(heard[3]).toBe('unknown_tool');
  expect(heard[4]).toMatch(/line 1[^]*stack overflow/);
  expect(heard[5]).toContain('nothing will settle');
  expect(heard[6]).toMatch(/^sent\n\[1 call failed after[^]*not_found/);
  expect(heard[7]).toContain('cannot call run_code');
});

test('the code has nothing but the tools, and each limit holds', async () => {
  const { heard } = await outcomes([
    'return [typeof process, typeof require, typeof fetch, typeof std, typeof WebAssembly];',
    "return import('node:fs');",
    'const all = []; for (;;) all.push(new Uint8Array(1e7));',
    "return Promise.all(Array.from({ length: 1001 }, () => tools.glob({ pattern: '*' })));",
    "return 'word '.repeat(1e5);",
    'let n = 0;\nfor (;;) n++;',
  ]);
  expect(new Set(JSON.parse(heard[0]))).toEqual(new Set(['undefined']));
  expect(heard[1]).toContain('code_failed');
  expect(heard[2]).toContain('out of memory');
  expect(heard[3]).toContain('over 1000 calls');
  expect(heard[4].length).toBeLessThan(20_100);
  expect(heard[4]).toContain('Return less');
  expect(heard[5]).toMatch(/error_type: timeout[^]*at or after line/);
}, 90_000);

test('a busy loop does not hold up Ctrl+C', async () => {
  const place = await world({
    script: [code("await tools.write({ path: 'began', content: '' }); for (;;);")],
  });
  const { child, done } = place.start(['run', 'Work', ...place.modelFlags, '--json']);
  await until(() => place.has('began'));
  child.kill('SIGINT');
  const { result, stdout } = await done;
  expect(result.status).toBe('cancelled');
  expect(stdout).not.toContain('computed for over');
});

test('a busy loop does not outlast the time limit of the run', async () => {
  const files = { 'task.yaml': 'result: Work\nstop: { time: 2s }\n' };
  const { run } = await world({ files, script: [code('for (;;);')] });
  const { result, stdout } = await run('--task', 'task.yaml');
  expect(result.status).toBe('stopped');
  expect(stdout).not.toContain('computed for over');
});

test('rules and a read-only run hold for each inner call', async () => {
  const attempt = `return Promise.all([
    tools.read({ path: 'open.txt' }),
    tools.read({ path: 'closed.txt' }),
    tools.call_tool({ name: 'write', arguments: { path: 'new.txt', content: 'x' } }),
  ].map((one) => one.catch((error) => error.error_type)));`;
  const files = { 'open.txt': 'a', 'closed.txt': 'b', ...config({ deny: ['read(closed.txt)'] }) };
  const explore = call('delegate', { tasks: [{ agent: 'explore', task: 'Look' }] });
  const script = [explore, code(attempt), 'Seen.', 'Done.'];
  const { run, requests, has } = await world({ files, script });
  await run('Work');
  expect(JSON.parse(requests[2].last)).toEqual(['a', 'permission_denied', 'permission_denied']);
  expect(has('new.txt')).toBe(false);
});

const PAYMENTS = `
  const stamp = [Date.now(), Math.random(), new Date().toISOString()].join();
  await tools.bash({ command: 'echo "' + stamp + '" >> log' });
  await Promise.all([1, 2].map(async (n) => {
    await tools.read({ path: 'big.txt' });
    try { await tools.bash({ command: 'echo pay ' + n + ' >> log' }); } catch { return 'swallowed'; }
  }));
  return stamp;`;

async function waitingToPay(more = ['Done.']) {
  const files = { ...ASK_FOR_PAY, 'big.txt': 'x'.repeat(5000) };
  const place = await world({ files, script: [code(PAYMENTS), ...more] });
  expect((await place.run('Pay')).result.status).toBe('waiting');
  return place;
}

test('waits repeat no call, and the replay has the same time and chance', async () => {
  const place = await waitingToPay();
  expect((await place.resume('--approve')).result.status).toBe('waiting');
  expect((await place.resume('--approve')).result.status).toBe('answered');
  expect(place.read('log')).toBe(`${place.requests[1].last.split('\n')[0]}\npay 1\npay 2\n`);
});

test('a denial ends the code, whatever it catches', async () => {
  const place = await waitingToPay();
  await place.resume('--deny');
  expect(place.requests[1].last).toMatch(/denied_by_user[^]*line 6[^]*echo pay 1/);
  expect(place.read('log')).not.toContain('pay');
});

test('a replay that has lost a result makes no call', async () => {
  const place = await waitingToPay();
  rmSync(join(place.home, '.waymark/outputs'), { recursive: true });
  await place.resume('--approve');
  expect(place.requests[1].last).toContain('replay_diverged');
  expect(place.read('log')).not.toContain('pay');
});

test('a replay that takes another course is stopped', async () => {
  const local = `await tools.bash({ command: 'echo ' + new Date(0).getHours() + ' >> log' });
    await tools.bash({ command: 'echo pay >> log' });`;
  const place = await world({
    files: ASK_FOR_PAY,
    env: { TZ: 'UTC' },
    script: [code(local), 'Done.'],
  });
  await place.run('Pay');
  await place.start(['resume', 'last', '--approve'], { env: { TZ: 'Asia/Tokyo' } }).done;
  expect(place.requests[1].last).toMatch(/replay_diverged[^]*line 1/);
  expect(place.read('log')).toBe('0\n');
});

test.each(['return 1', 'throw 1'])('a replay that ends early with %s is stopped', async (end) => {
  const local = `if (new Date(0).getHours() > 0) ${end};
    await tools.bash({ command: 'echo first >> log' });
    await tools.bash({ command: 'echo pay >> log' });`;
  const script = [code(local), 'Done.'];
  const place = await world({ files: ASK_FOR_PAY, env: { TZ: 'UTC' }, script });
  await place.run('Pay');
  await place.start(['resume', 'last', '--approve'], { env: { TZ: 'Asia/Tokyo' } }).done;
  expect(place.requests[1].last).toMatch(/replay_diverged[^]*ended early/);
  expect(place.read('log')).toBe('first\n');
});

test('a person is shown the first calls of a loop, and then a count', async () => {
  const loop = `for (let n = 0; n < 120; n++) await tools.read({ path: 'no' + n }).catch(() => {});`;
  const place = await world({ script: [code(loop), 'Done.'] });
  const { stderr } = await place.start(['run', 'Work', ...place.modelFlags]).done;
  expect(stderr.match(/→ read/g)).toHaveLength(10);
  expect(stderr).toContain('… 100 calls');
  expect(stderr.split('\n').length).toBeLessThan(40);
});

test('a hook sees the whole result of a call in code', async () => {
  const hooks = {
    PostToolUse: [{ matcher: 'Read', hooks: [{ type: 'command', command: 'cat > seen' }] }],
  };
  const text = 'x'.repeat(1500);
  const place = await outcomes([`await tools.read({ path: 'long' });`], {
    files: { long: text, '../home/.claude/settings.json': JSON.stringify({ hooks }) },
  });
  expect(place.read('seen')).toContain(text);
});

test.each([[[]], [['Go on']]])(
  'after kill -9, a call that was under way is not made again unasked (%j)',
  async (words) => {
    const command = 'echo second >> log; sleep 5';
    const retrying = `await tools.bash({ command: 'echo first >> log' });
    for (;;) try { return await tools.bash({ command: '${command}' }); } catch {}`;
    const place = await world({ script: [code(retrying), bash(command)] });
    const { child, done } = place.start(['run', 'Work', ...place.modelFlags]);
    await until(() => place.has('log') && place.read('log').includes('second'));
    child.kill('SIGKILL');
    await done;

    const { result } = await place.resume(...words);
    expect(place.requests[1].last).toContain(words.length > 0 ? 'ended midway' : 'outcome_unknown');
    expect(result.status).toBe('waiting');
    expect(JSON.stringify(result)).toContain('may already have had its effect');
    expect(place.read('log')).toBe('first\nsecond\n');
  },
);
