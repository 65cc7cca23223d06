import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { launch, OLD_NODE, succeed } from './package/support.ts';
import { ROOT } from './support/needs.ts';
import { scratch, writeFiles } from './support/scratch.ts';
import { bash, MODELS, world, write } from './support/world.ts';

const HEADS = {
  mjs: "import * as waymark from 'waymark';",
  cjs: "const waymark = require('waymark');",
};

/** A program that depends on the package. It never calls `exit`, so it must end by itself. */
async function host(node, body, { script, kind = 'mjs' } = {}) {
  const place = await world({ script });
  const model = { model: MODELS.chat, baseUrl: place.server.url, cwd: place.folder };
  const program = `${HEADS[kind]}
    const run = (options) => waymark.run({ ...${JSON.stringify(model)}, ...options });
    (async () => { ${body} })().then((value) => console.log(JSON.stringify(value)));`;
  writeFiles(place.base, { [`host.${kind}`]: program });
  mkdirSync(join(place.base, 'node_modules'));
  symlinkSync(ROOT, join(place.base, 'node_modules', 'waymark'), 'junction');

  const { code, stdout, stderr } = await launch(node, [`host.${kind}`], {
    cwd: place.base,
    env: place.env,
  }).done;
  expect(code, stderr).toBe(0);
  return { ...place, value: JSON.parse(stdout), stderr };
}

for (const [name, node] of [
  ['this Node', process.execPath],
  ['an older Node', OLD_NODE],
]) {
  describe.skipIf(!node)(`on ${name}`, () => {
    test('a handoff is written in the folder of the run', async () => {
      const body = "return run({ task: 'Say hello', handoff: 'next.md' });";
      const { read } = await host(node, body, { script: ['Hello.', 'I greeted.'] });
      expect(read('next.md')).toMatch(/Say hello[^]*I greeted/);
    });

    test.each(['mjs', 'cjs'])('a .%s host gets the result and the events', async (kind) => {
      const body = `
        const events = [];
        const onEvent = (event) => events.push(event);
        const result = await run({ task: 'Make it', checks: ['test -f made'], onEvent });
        return { result, events, exports: Object.keys(waymark) };`;
      const script = [write('made', 'yes'), 'Made.'];
      const { value, stderr } = await host(node, body, { script, kind });

      expect(value.result).toMatchObject({ type: 'result', status: 'verified', answer: 'Made.' });
      expect(value.events).toMatchObject([
        { type: 'started', run: value.result.run },
        { type: 'evidence', when: 'baseline', held: false },
        { type: 'note', text: expect.stringContaining('test -f made') },
        { type: 'call', tool: 'write', input: { path: 'made' } },
        { type: 'call_result' },
        { type: 'text', text: 'Made.' },
        { type: 'evidence', when: 'claim', held: true },
      ]);
      const addedByNode = ['default', 'module.exports'];
      expect(value.exports.filter((key) => !addedByNode.includes(key))).toEqual(['run']);
      expect(stderr).toBe('');
    });

    test('a signal cancels, before the start or in a command', async () => {
      const body = `
        const controller = new AbortController();
        const onEvent = ({ type }) => type === 'call' && setTimeout(() => controller.abort(), 100);
        const early = await run({ task: 'Wait', signal: AbortSignal.abort() });
        const late = await run({ task: 'Wait', signal: controller.signal, onEvent });
        return [early.status, late.status];`;
      const { value, requests } = await host(node, body, { script: [bash('sleep 300')] });
      expect(value).toEqual(['cancelled', 'cancelled']);
      expect(requests).toHaveLength(1);
    });

    test('bad options are refused by name, before any request', async () => {
      const body = `
        const bad = [{ check: ['true'] }, { checks: 'true' }, { checks: [1] }, { env: null },
          { signal: new AbortController() }, { maxSteps: NaN }, { maxTime: 'soon' }, { task: ' ' }];
        const calls = [waymark.run(null), waymark.run('Hi'), ...bad.map((one) => run({ task: 'Hi', ...one }))];
        return Promise.all(calls.map((call) => call.catch(({ name, message }) => ({ name, message }))));`;
      const { value, requests } = await host(node, body);
      const hints = [
        'takes an object',
        'takes an object',
        'Did you mean "checks"',
        'array of strings',
        'array of strings',
        '"env"',
        'AbortSignal',
        '"maxSteps"',
        'soon',
        'no task',
      ];
      expect(value).toEqual(
        hints.map((hint) => ({ name: 'InputError', message: expect.stringContaining(hint) })),
      );
      expect(requests).toEqual([]);
    });

    test("a provider's failure is a result", async () => {
      const script = [{ error: { status: 401 } }];
      const { value } = await host(node, "return run({ task: 'Hi' });", { script });
      expect(value.status).toBe('failed');
    });

    test.each(['', 'async'])('a failing %s listener does not disturb the run', async (keyword) => {
      const body = `return run({ task: 'Hi', onEvent: ${keyword} () => { throw new Error('oops'); } });`;
      const { value, stderr } = await host(node, body, { script: ['Hello.'] });
      expect(value.status).toBe('answered');
      expect(stderr.match(/listener failed: oops/g)).toHaveLength(1);
    });

    test('several runs at once keep to their own folders and variables', async () => {
      const names = ['a', 'b', 'c', 'd'];
      const folders = names.map((one) => [one, scratch()]);
      const body = `return Promise.all(${JSON.stringify(folders)}.map(([NAME, cwd]) =>
        run({ task: 'Sign', cwd, env: { ...process.env, NAME }, checks: ['test -f ' + NAME] })));`;
      const script = ({ messages }) =>
        messages.at(-1).role === 'tool' ? 'Done.' : bash('touch $NAME');
      const { value } = await host(node, body, { script });
      expect(value).toMatchObject(names.map((path) => ({ status: 'verified', files: [{ path }] })));
      expect(new Set(value.map(({ run }) => run)).size).toBe(names.length);
    });
  });
}

test('the types compile in a project that has no others', async () => {
  const source = `
    import { type Result, type RunEvent, type RunOptions, run, type Status } from 'waymark';
    const onEvent = (event: RunEvent) => event.type === 'call' && event.tool.toUpperCase();
    const options: RunOptions = { task: 'Fix it', checks: ['npm test'], onEvent };
    export const status: Promise<Status> = run(options).then((result: Result) => result.status);
    export const plugin: import('waymark').Plugin<{ word: string }> = (host, { word }) => {
      host.tool<{ n: number }>({ name: 'a', description: 'A', permission: 'write', run: ({ n }) => word.repeat(n) });
      host.guard(({ kind }) => (kind === 'send' ? host.deny('No.') : undefined));
      // @ts-expect-error
      host.guard(() => false);
    };
    // @ts-expect-error
    run({ check: 'npm test' });
    // @ts-expect-error
    export const wrong: Result['status'] = 'done';`;
  const compilerOptions = { module: 'nodenext', strict: true, noEmit: true, types: [] };
  const cwd = scratch({
    'use.mts': source,
    'use.cts': source,
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  });
  for (const part of ['package.json', 'dist/types']) {
    cpSync(join(ROOT, part), join(cwd, 'node_modules', 'waymark', part), { recursive: true });
  }
  const tsc = join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc');
  expect(await succeed(process.execPath, [tsc], { cwd })).toBe('');
});
