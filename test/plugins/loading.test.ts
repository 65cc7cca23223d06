import { expect, test } from 'vitest';
import { bash, call, world, write } from '../support/world.ts';
import { heard, putHome, SHOUT, toolPlugin } from './support.ts';

const shouting = [call('shout', { text: 'hey' }), 'Done.'];

test.each(['ts', 'mjs', 'js'])(
  'the example works as a .%s file, with no warning',
  async (ending) => {
    const files = {
      [`.agents/plugins/shout.${ending}`]: `\ufeff${SHOUT.replaceAll('\n', '\r\n')}`,
      'package.json': '{"type":"commonjs"}',
    };
    const w = await world({ files, script: shouting });
    const { result, stderr } = await w.run('Shout', '--trust');
    expect(result.status).toBe('answered');
    expect(w.requests[0].tools).toContain('shout');
    expect(heard(w)).toEqual(['HEY']);
    expect(stderr).toBe('');
  },
);

test("an untrusted project's plugins don't run, nor hide the user's", async () => {
  const marker = "import fs from 'node:fs'; fs.writeFileSync('ran', '');";
  const files = Object.fromEntries(
    ['a', 'b', 'shout'].map((name) => [
      `.agents/plugins/${name}.ts`,
      toolPlugin(name, "'project'", marker),
    ]),
  );
  const w = await world({ files, script: [...shouting, ...shouting] });
  putHome(w, { 'plugins/shout.ts': SHOUT });
  const { stderr, result } = await w.run('Shout');
  expect(stderr.match(/waymark trust/g)).toHaveLength(1);
  expect(result.caveats.join()).toContain('"a"');
  expect([w.has('ran'), w.requests.at(-1).last]).toEqual([false, 'HEY']);

  await w.waymark('trust');
  await w.run('Shout');
  expect(w.requests.at(-1).last).toBe('project');
});

test('packages load, in TypeScript or CommonJS, with their options', async () => {
  const files = {
    'node_modules/typed/package.json': '{"exports":{".":{"import":"./main.ts"}}}',
    'node_modules/typed/main.ts': toolPlugin(
      'typed',
      '[options.size as number, null]',
      "import type { Host } from 'waymark';",
    ),
    'node_modules/common/index.js': `const word = require('./word');
      module.exports = (host) => host.tool({ name: 'common', description: 'x', permission: 'read-only', run: () => word });`,
    'node_modules/common/word.js': "module.exports = 'old school';",
    '.agents/waymark.yaml': `plugins:
      a: { package: typed, options: { size: 3 } }
      b: { package: common }
      c: { package: absent }`,
  };
  const w = await world({ files, script: [call('typed'), call('common'), 'Done.'] });
  const { stderr } = await w.run('Go', '--trust');
  expect(heard(w)).toEqual(['[3,null]', 'old school']);
  expect(stderr).toMatch(/^.*"c".*npm install .* absent\n$/);
});

test('a plugin replaces a tool, guards calls and fails with advice, with no import', async () => {
  const w = await world({
    script: [call('glob', {}), call('picky'), bash('echo no'), bash('echo odd'), write('a', 'x')],
  });
  putHome(w, {
    'plugins/rules.mjs': `export default (host) => {
      host.tool({ name: 'glob', description: 'Mine.', permission: 'read-only', run: () => ({ text: 1 }) });
      host.tool({ name: 'picky', description: 'x', permission: 'read-only',
        run: () => host.fail('No such id.', { type: 'not_found', suggestion: 'List the ids.' }) });
      host.guard(({ kind, target }) => {
        if (target === 'echo no') return host.deny('Not that.', 'Say yes.');
        if (target === 'echo odd') return false;
        if (kind === 'write') return host.ask('A freeze is on.');
      });
    };`,
  });
  const { result } = await w.run('Go', '--autonomy', 'auto');
  const [replaced, failed, denied, odd] = heard(w);
  expect(replaced).toBe('{"text":1}');
  expect(failed).toMatch(/not_found.*List the ids.*No such id/s);
  expect(denied).toMatch(/permission_denied.*Say yes.*Not that/s);
  expect(odd).toMatch(/permission_denied.*rules.*host.deny/s);
  expect(result.waiting.text).toContain('A freeze is on.');
});

test("a plugin's guard holds a subagent too", async () => {
  const tasks = [{ agent: 'explorer', task: 'Read a.txt' }];
  const script = [call('delegate', { tasks }), call('read', { path: 'a.txt' }), 'No.', 'Done.'];
  const w = await world({ files: { 'a.txt': 'hidden' }, script });
  const guard =
    "host.guard(({ target }) => (target.endsWith('a.txt') ? host.deny('Closed.') : undefined))";
  putHome(w, { 'plugins/closed.mjs': `export default (host) => ${guard};` });
  await w.run('Go');
  expect(heard(w)[1]).toMatch(/permission_denied.*Closed/s);
});

test('each faulty plugin is named with its fix, and the run goes on', async () => {
  const setUp = (body) => `export default (host) => { ${body} };`;
  const faults = {
    throws: [setUp("throw new Error('boom')"), /boom \(throws.ts:1\)/],
    syntax: ['\nexport default (', /syntax.ts:2/],
    bare: ['export const a = 1;', /default export/],
    named: [
      setUp("host.tool({ name: 'a b', description: 'x', run() {} })"),
      /"name" must.*"permission" must/,
    ],
    schema: [SHOUT.replace("'string'", "'text'"), /"text" is not a type/],
    guard: [setUp('host.guard({})'), /takes a function/],
    hangs: ['export default () => new Promise(() => {});', /took more than/],
    spins: [setUp('for (;;);'), /took more than/],
    listens: [setUp("host.listen(() => { throw new Error('deaf'); })"), /deaf/],
    rejects: [setUp("Promise.reject(new Error('stray'))"), /stray/],
    ticks: [setUp("setTimeout(() => { throw new Error('tock'); })"), /tock/],
    prints: [setUp("console.log('hello', 1)"), /says: hello 1/],
    permissions: [SHOUT, /Rename it/],
  };
  const w = await world({ script: shouting });
  const files = Object.entries(faults).map(([name, [code]]) => [`plugins/${name}.ts`, code]);
  const config = 'plugins: { hangs: { timeout: 1s }, spins: { timeout: 1s } }';
  putHome(w, { ...Object.fromEntries(files), 'plugins/shout.ts': SHOUT, 'config.yaml': config });
  const { code, stderr } = await w.run('Shout');
  expect([code, heard(w)]).toEqual([0, ['HEY']]);
  for (const [name, [, complaint]] of Object.entries(faults)) {
    const lines = stderr.split('\n').filter((line) => line.includes(`"${name}"`));
    expect(lines, name).toEqual([expect.stringMatching(complaint)]);
  }
});

test.each([
  ['broken', { '.agents/plugins/gate.ts': 'throw new Error("boom")' }, ['--trust'], /boom/],
  ['missing', {}, ['--trust'], /no such plugin/],
  ['untrusted', { '.agents/plugins/gate.ts': SHOUT }, [], /waymark trust/],
])('a required plugin that is %s keeps the run from starting', async (_, more, flags, why) => {
  const files = { ...more, '.agents/waymark.yaml': 'plugins: { gate: { required: true } }' };
  const w = await world({ files });
  const { code, stderr } = await w.run('Go', ...flags);
  expect([code, w.requests]).toEqual([2, []]);
  expect(stderr).toMatch(/"gate" is required/);
  expect(stderr).toMatch(why);
});
