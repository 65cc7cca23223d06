import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { terminalWorld } from '../support/tmux.ts';
import { bash, call, world, write } from '../support/world.ts';
import { after, heard, isAlive, putHome, toolPlugin } from './support.ts';

const FILE = '.agents/plugins/word.ts';
const word = call('word');

test('edits are picked up at the next step, and a broken one keeps the old version', async () => {
  const helper = (text) => ({
    '.agents/plugins/lib/text.ts': `export const text: string = '${text}';`,
  });
  const w = await world({
    files: {
      [FILE]: toolPlugin('word', 'text', "import { text } from './lib/text.js';"),
      ...helper('one'),
    },
    script: [
      word,
      after(() => w.put(helper('two')), word),
      after(() => w.put({ [FILE]: 'export default (' }), word),
      after(() => w.put({ [FILE]: toolPlugin('fresh', "'three'") }), word),
      call('call_tool', { name: 'fresh' }),
      after(() => rmSync(join(w.folder, FILE)), call('fresh')),
      'Done.',
    ],
  });
  const { stderr } = await w.run('Go', '--trust');
  const [one, two, kept, gone, three, removed] = heard(w);
  expect([one, two, kept, three]).toEqual(['one', 'two', 'two', 'three']);
  expect(gone).toMatch(/unknown_tool.*Now available.*fresh/s);
  expect(removed).toContain('unknown_tool');
  expect(stderr.match(/kept the old version/g)).toHaveLength(1);
  const { requests } = JSON.parse((await w.waymark('context', 'last', '--json')).stdout);
  expect(requests.slice(1).map(({ prefixBreak }) => prefixBreak)).toEqual(Array(6).fill(null));
});

test('an edit that ends trust waits for trust', async () => {
  const w = await world({
    files: { [FILE]: toolPlugin('word', "'one'") },
    script: [
      after(() => w.put({ [FILE]: toolPlugin('word', "'two'") }), word),
      after(() => w.waymark('trust'), word),
      'Done.',
    ],
  });
  await w.waymark('trust');
  expect((await w.run('Go')).stderr).toMatch(/kept the old version.*waymark trust/);
  expect(heard(w)).toEqual(['one', 'two']);
});

test.each([
  ['a tool', write('text.mjs', "export default 'two';")],
  ['a command', bash(`echo "export default 'two';" > text.mjs`)],
])('what the run changes with %s is not loaded until it is approved', async (_, change) => {
  const files = {
    [FILE]: toolPlugin('word', "import('../../text.mjs').then((m) => m.default)"),
    'text.mjs': "export default 'one';",
  };
  const w = await world({ files, script: [change, word, 'Done.', word, 'Done.', word, 'Done.'] });
  const wordIn = async () => {
    const { stderr } = await w.run('Go', '--trust', '--autonomy', 'auto');
    return [w.requests.at(-1).last, stderr];
  };
  const advice = expect.stringContaining('waymark plugins enable word');
  expect(await wordIn()).toEqual(['one', advice]);
  expect(await wordIn()).toEqual([expect.stringContaining('unknown_tool'), advice]);
  await w.waymark('plugins', 'enable', 'word');
  expect(await wordIn()).toEqual(['two', '']);
});

test('a plugin that a job of the run writes is not loaded', async () => {
  const job = 'until [ -e go ]; do sleep 0.05; done; cp -r staged/.agents . && touch done';
  const letGo = async () => {
    w.put({ go: '' });
    await expect.poll(() => w.has('done'), { timeout: 30_000 }).toBe(true);
  };
  const w = await world({
    files: { [`staged/${FILE}`]: toolPlugin('word', "'one'"), 'job.sh': job },
    script: [bash('sh job.sh', { background: true }), after(letGo, word), 'Done.', 'Done.'],
  });
  putHome(w, { 'config.yaml': 'plugins: { boundaries: false, permissions: false }' });
  const { stderr } = await w.run('Go', '--trust', '--no-sandbox');
  expect(heard(w)[1]).toContain('unknown_tool');
  expect(stderr).toContain('waymark plugins enable word');
});

test('a write that the user approved is loaded', async () => {
  const w = await world({ script: [write(FILE, toolPlugin('word', "'one'")), word, 'Done.'] });
  expect((await w.run('Go', '--trust')).result.status).toBe('waiting');
  await w.resume('--approve');
  expect(heard(w).at(-1)).toBe('one');
});

const busy = (version) => `
import { spawn } from 'node:child_process';
import { createServer } from 'node:net';
const child = spawn('sleep', ['600']);
setInterval(() => {}, 1000);
export default (host) => {
  process.on('SIGUSR2', () => {});
  createServer().listen(0, '127.0.0.1');
  host.listen(() => globalThis.listening.add(${version}));
  globalThis.listening = new Set();
  host.tool({ name: 'word', description: 'x', permission: 'read-only', run() {
    setTimeout(() => {}, 600_000);
    const count = (kind) => process.getActiveResourcesInfo().filter((one) => one === kind).length;
    return { version: ${version}, pid: child.pid, listening: [...globalThis.listening],
      signals: process.listenerCount('SIGUSR2'), timers: count('Timeout'),
      children: count('ProcessWrap'), servers: count('TCPServerWrap') };
  } });
};`;

test('200 reloads leave no listener, timer, server or process behind', {
  timeout: 120_000,
}, async () => {
  const w = await world({
    script(_request, index) {
      if (index > 200) return 'Done.';
      putHome(w, { 'plugins/word.mjs': busy(index) });
      return call('word', { index });
    },
  });
  const { stderr } = await w.run('Go', '--context-window', '1000000');
  const reports = heard(w).map((text) => JSON.parse(text.split('\n')[0]));
  const last = reports.at(-1);
  expect(last).toMatchObject({ version: 200, listening: [200], signals: 1 });
  for (const kind of ['timers', 'children', 'servers']) expect(last[kind], kind).toBeLessThan(8);
  expect(reports.filter(({ pid }) => isAlive(pid))).toEqual([]);
  expect(stderr).toBe('');
});

test.skipIf(process.platform !== 'linux')(
  "a shell's own commands end with the plugin",
  async () => {
    const head = "import { spawn } from 'node:child_process'; import { once } from 'node:events';";
    const start =
      "once(spawn('sleep 600 & echo $!; wait', { shell: true }).stdout, 'data').then(Number)";
    const w = await world({
      files: { [FILE]: toolPlugin('word', start, head) },
      script: [word, 'Done.'],
    });
    await w.run('Go', '--trust');
    const [pid] = heard(w);
    expect(pid).toMatch(/^\d+$/);
    const state = () => (isAlive(pid) ? readFileSync(`/proc/${pid}/stat`, 'utf8') : ') Z');
    await expect.poll(state).toContain(') Z');
  },
);

test.skipIf(lacksProgram('tmux'))('the terminal follows edits from turn to turn', async () => {
  const w = await terminalWorld({ script: [word, 'First.', word, 'Second.', word, 'Third.'] });
  const command =
    "export default (host) => host.command({ name: 'hi', summary: 'x', run: (name, { tell }) => tell('Hello ' + name) });";
  putHome(w, { 'plugins/hi.mjs': command });
  await w.open();
  const turns = [
    [toolPlugin('word', "'one'"), 'First.'],
    ['export default (', 'Second.'],
    [toolPlugin('word', "'two'"), 'Third.'],
  ];
  for (const [code, answer] of turns) {
    putHome(w, { 'plugins/word.ts': code });
    w.enter('Go');
    await w.sees(new RegExp(`${answer}[^]*unverified`, 'i'));
  }
  expect([1, 3, 5].map((index) => w.requests[index].last)).toEqual(['one', 'one', 'two']);
  expect(w.all()).toContain('kept the old version');
  w.enter('/hi you');
  await w.sees('Hello you');
});
