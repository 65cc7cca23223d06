import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { bash, call, world, write } from '../support/world.ts';
import { plugged, shown, vaultAt } from './support.ts';

describe('a provider', () => {
  const provider = (name, ask) =>
    `let asked = 0; host.provider({ name: '${name}', window: 32000, price: { input: 2, output: 10 }, ask: ${ask} });`;
  const READER = `({ model, messages }) => {
    if (++asked === 1) throw Object.assign(new Error('Busy'), { status: 503 });
    const usage = { input: 1000, output: 100 };
    if (messages.length === 1) return { calls: [{ name: 'read', arguments: { path: 'a.txt' } }], usage };
    return { text: [model, messages[1].calls[0].name, messages[2].text].join(' '), usage };
  }`;

  test.for(['acme', 'anthropic'])(
    'named %s calls tools, is retried and is paid for',
    async (name) => {
      const w = await plugged(provider(name, READER), { files: { 'a.txt': 'apples' } });
      const flags = ['--model', `${name}/big/one`, '--base-url', w.server.url, '--json'];
      const { result } = await w.waymark('run', 'Read it', '--max-cost', '1', ...flags);
      expect(result.answer).toMatch(/^big\/one read .*apples/s);
      expect(result.usage).toMatchObject({ input: 2000, cost: 0.006 });
      expect(w.requests).toEqual([]);
    },
  );

  test('gives way to the fallback where it hangs', async () => {
    const w = await plugged(
      provider('acme', `(_, { signal }) => new Promise((_, no) => signal.onabort = no)`),
      { script: ['Stood in.'] },
    );
    const models = { 'acme/a': { idleTimeout: '50ms' }, 'compatible/b': { baseUrl: w.server.url } };
    writeFiles(w.home, {
      '.waymark/config.yaml': JSON.stringify({ fallback: 'compatible/b', models }),
    });
    expect((await w.waymark('run', 'Hi', '--model', 'acme/a')).stdout).toContain('Stood in.');
  });

  test('is named in errors, and is examined by doctor', async () => {
    const w = await plugged(
      provider('acme', `({ model }) => model === 'bad' ? 'Hi' : { text: 'OK' }`),
    );
    expect(shown(await w.waymark('run', 'Hi', '--model', 'acne/a'))).toContain(
      'Did you mean acme/a?',
    );
    expect(shown(await w.waymark('run', 'Hi', '--model', 'acme/bad'))).toContain(
      'must give an object',
    );
    expect(shown(await w.waymark('doctor', '--model', 'acme/a'))).toContain('acme/a answers.');
  });
});

describe('a sandbox', () => {
  const TELLING = `host.sandbox({ name: 'tell', wrap: ({ argv }, limits) => ['env', 'LIMITS=' + JSON.stringify(limits), ...argv] });`;

  test('wraps commands and checks, and is not trusted with protected files', async () => {
    const w = await plugged(TELLING, {
      files: { 'kept.txt': 'kept' },
      script: [
        bash(
          'echo "$LIMITS" > limits.json; node -e "fs.writeFileSync(`ke` + `pt.txt`, `x`)"'.replaceAll(
            '`',
            "'",
          ),
        ),
        'Done.',
      ],
    });
    const flags = ['--protect', 'kept.txt', '--check', 'test -n "$LIMITS"', '--autonomy', 'auto'];
    expect((await w.run('Work', ...flags)).result.status).toBe('verified');
    expect(JSON.parse(w.read('limits.json'))).toMatchObject({
      writable: [w.folder],
      readOnly: [join(w.folder, 'kept.txt')],
      hidden: expect.arrayContaining([join(w.home, '.waymark')]),
      network: [],
    });
    expect(w.read('kept.txt')).toBe('kept');
  });

  test.for([`{ throw new Error('No daemon'); }`, 'undefined'])(
    'that gives %s runs nothing',
    async (body) => {
      const w = await plugged(`host.sandbox({ name: 'box', wrap: () => ${body} });`, {
        script: [bash('touch ran'), 'Done.'],
      });
      await w.run('Work');
      expect(w.has('ran')).toBe(false);
      expect(JSON.stringify(w.requests.at(-1).body)).toContain('sandbox_failed');
    },
  );
});

describe('storage', () => {
  test('holds the runs that runs, show and resume find, and is never passed over', async () => {
    const w = await world({ script: [call('ask_user', { question: 'Which?' }), 'The red one.'] });
    const [home, path] = [join(w.home, '.waymark'), join(w.base, 'vault.db')];
    writeFiles(home, vaultAt(path));
    const { result } = await w.run('Choose a colour');
    expect((await w.waymark('runs')).stdout).toMatch(/waiting.*Choose a colour/);
    expect((await w.resume('red')).result.answer).toBe('The red one.');
    expect((await w.waymark('show', result.run)).stdout).toContain('Choose a colour');
    expect(existsSync(path)).toBe(true);

    rmSync(join(home, 'plugins', 'vault.js'));
    expect(shown(await w.waymark('runs'))).toContain('There is no such plugin');
    rmSync(join(home, 'config.yaml'));
    expect((await w.waymark('runs')).stdout).not.toContain('Choose a colour');
  });

  test('that cannot record a call keeps it from running', async () => {
    const w = await plugged(
      `host.storage({ entries: () => [], summaries: () => [], append(run, at, entries) {
        if (entries.join().includes('call.started')) throw new Error('Full');
        return true;
      } });`,
      { script: [write('a.txt', 'x')] },
    );
    writeFiles(w.home, { '.waymark/config.yaml': 'storage: mine' });
    expect((await w.run('Work')).result.reason).toContain('The storage "mine" failed: Full');
    expect(w.has('a.txt')).toBe(false);
  });
});

describe('a kind of evidence', () => {
  const KINDS = `
    host.evidence({ name: 'brief', judge: 'program',
      describe: (item) => 'the answer has at most ' + item.with.words + ' words',
      check: (item, { answer }) => ({ held: answer.split(' ').length <= item.with.words, output: 'Counted.' }) });
    host.evidence({ name: 'polite', judge: 'model', describe: () => 'the answer is polite',
      check: async (_, { answer, consult }) => ({ held: await consult('Polite? ' + answer) === 'yes' }) });`;
  const BRIEF = 'evidence: [{ plugin: brief, with: { words: 2 } }]';
  const USES = [
    ['a task file', { 't.yaml': `result: Greet\n${BRIEF}` }, '--task=t.yaml'],
    [
      'a skill',
      {
        '.agents/skills/greet/SKILL.md': `---\nname: greet\ndescription: Greets.\n${BRIEF}\n---\nGreet.`,
      },
      '/greet',
    ],
    [
      'a pipeline',
      {
        '.agents/commands/greet.yaml': `description: Greets.\nstages:\n  - name: say\n    result: Greet\n    ${BRIEF}`,
      },
      '/greet now',
    ],
  ];

  test.for(USES)('gates %s', async ([, files, words]) => {
    const w = await plugged(KINDS, { files, script: ['Hello to you all', 'Hello all'] });
    const ended = await w.run(words, '--trust');
    expect(ended.result, shown(ended)).toMatchObject({
      status: 'verified',
      evidence: [{ kind: 'plugin', subject: 'brief', judge: 'program', held: true }],
    });
    expect(JSON.stringify(w.requests.at(-1).body)).toMatch(/at most 2 words.*Counted/);
  });

  test.for(USES)('whose plugin is missing is named in %s', async ([, files, words]) => {
    const w = await world({ files, script: () => 'Hello' });
    const ended = await w.run(words, '--trust');
    expect(ended.result?.status).toBe(words === '/greet' ? 'answered' : undefined);
    expect(shown(ended)).toMatch(/No plugin that is on checks evidence of the kind \W+brief/);
  });

  test('that a model judges proves nothing alone, and is not asked again by verify', async () => {
    const files = { 'a.yaml': 'result: Greet\nevidence: { plugin: polite }' };
    const w = await plugged(KINDS, { files, script: ['Hello', 'yes', 'Hello', 'yes'] });
    expect((await w.run('--task', 'a.yaml')).result).toMatchObject({
      status: 'answered',
      evidence: [{ judge: 'model', held: true }],
    });
    expect((await w.run('--task', 'a.yaml', '--check', 'true')).result.status).toBe('verified');
    expect((await w.waymark('verify', 'last')).code).toBe(0);
  });

  test('replaces the built-in one of its name', async () => {
    const w = await plugged(
      `host.evidence({ name: 'file', judge: 'program', describe: () => 'x',
        check: (item) => ({ held: item.subject === 'remote.txt' && item.with.contains === 'a' }) });`,
      {
        files: { 't.yaml': 'result: Go\nevidence: { file: remote.txt, contains: a }' },
        script: ['Done.'],
      },
    );
    expect((await w.run('--task', 't.yaml')).result.status).toBe('verified');
  });
});
