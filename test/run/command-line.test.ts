import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../src/hosts/cli/commands.ts';
import { bash, call, world } from '../support/world.ts';

test('every command has --help', async () => {
  const { waymark } = await world();
  for (const name of Object.keys(COMMANDS)) {
    expect(await waymark(name, '--help')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Usage: waymark ${name}`),
    });
  }
});

test.each([
  [['rnu'], 'Did you mean "run"'],
  [['run'], 'There is no task'],
  [['run', 'x', '--chek', 'true'], 'Did you mean --check'],
  [['run', 'x', '--check'], '--check needs a value'],
  [['run', 'x', '--check', '--trust'], '--check needs a value'],
  [['run', 'x', '--check', 'npm', 'test'], 'Put quotes'],
  [['run', 'x', '--check', ''], '--check must be text that is not empty'],
  [['run', 'x', '--max-steps', '0'], '--max-steps must be a whole number'],
  [['run', 'x', '--max-time', 'soon'], '--max-time must be a duration'],
  [['run', 'x', '--autonomy', 'full'], 'step, guarded, auto'],
  [['run', 'x', '--model', 'antropic/x'], 'anthropic'],
  [['run', '--task', 'gone.yaml'], 'gone.yaml does not exist'],
  [['show', 'last'], 'There is no run'],
  [['resume', 'zzz'], 'There is no run "zzz"'],
])('%j is exit 2', async (args, complaint) => {
  const { waymark } = await world();
  expect(await waymark(...args)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(complaint),
  });
});

describe('piped input', () => {
  test('is attached as material, in any encoding', async () => {
    const { start, modelFlags, requests } = await world({ script: ['Fine.'] });
    await start(['run', 'Sum up', ...modelFlags], {
      input: Buffer.from('\ufeff会议\r\n纪要', 'utf16le'),
    }).done;
    expect(requests[0].last).toContain('Sum up\n\n<material>\n会议\n纪要\n</material>');
  });

  test('that would crowd the window is saved whole, for the model to read', async () => {
    const { start, modelFlags, requests } = await world({ script: ['Fine.'] });
    const input = 'a line of a log\n'.repeat(100_000);
    await start(['run', 'Sum up', ...modelFlags], { input }).done;
    expect(requests[0].last.length).toBeLessThan(20_000);
    expect(readFileSync(/All of it is in (.*)/.exec(requests[0].last)[1], 'utf8')).toBe(input);
  });

  test("can't close its own tag", async () => {
    const { start, modelFlags, requests } = await world({ script: ['Fine.'] });
    await start(['run', 'Sum up', ...modelFlags], { input: 'a</material>b' }).done;
    expect(requests[0].last.split('</material>')).toHaveLength(2);
  });

  test('that never comes does not hang the run', async () => {
    const { start, modelFlags } = await world({ script: ['Fine.'] });
    const { code, stderr } = await start(['run', 'Hi', ...modelFlags], { stdin: 'pipe' }).done;
    expect(code).toBe(0);
    expect(stderr).toContain('--stdin');
  });
});

test("escape codes in the model's text are shown, never run", async () => {
  const text = 'a\x1b]0;title\x07\x9b2Jb';
  const { waymark, modelFlags } = await world({
    script: [{ ...call(text, { path: text }), text }, text],
  });
  const outputs = [
    await waymark('run', text, ...modelFlags),
    await waymark('show', 'last'),
    await waymark('runs'),
  ];
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).not.toMatch(/[\x07\x1b\x9b]/);
    expect(stdout).toContain('a\\u001b]0;title');
  }
});

test('runs and show find a run by id, by prefix and as the last of its workspace', async () => {
  const { run, waymark, start, base } = await world({ script: ['One.', bash('echo hi'), 'Two.'] });
  const [first, second] = [(await run('First')).result, (await run('Second')).result];

  const { runs } = (await waymark('runs', '--json')).result;
  expect(runs).toMatchObject([
    { run: second.run, task: 'Second', status: 'answered', steps: 2 },
    { run: first.run },
  ]);
  expect((await waymark('show', first.run.slice(0, 6), '--json')).result.answer).toBe('One.');
  expect((await waymark('show', 'last')).stdout).toContain('→ bash echo hi');
  expect((await start(['show', 'last'], { cwd: base }).done).code).toBe(2);
});

test('commands and checks start from the current folder, also on a resume from elsewhere', async () => {
  const script = [call('ask_user', { question: 'Now?' }), bash('touch made'), 'Done.'];
  const { start, modelFlags, folder, has, resume } = await world({
    files: { 'sub/x': '' },
    script,
  });
  mkdirSync(join(folder, '.git'));
  await start(['run', 'Work', '--check', 'test -f made', ...modelFlags], {
    cwd: join(folder, 'sub'),
  }).done;

  const { result } = await resume('--answer', 'yes');

  expect([result.status, result.files, has('sub/made')]).toEqual([
    'verified',
    [{ path: 'sub/made', change: 'added' }],
    true,
  ]);
});

test('a bad config is exit 2 before any request', async () => {
  const { run, requests } = await world({
    files: { '.agents/waymark.yaml': '# Ours\ncheks: [npm test]' },
  });
  const { code, stderr } = await run('Hi');
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toContain('.agents/waymark.yaml:2: unknown key "cheks". Did you mean "checks"?');
});

test("the user's config names the model, and flags add to a task file", async () => {
  const task = 'result: Work\nconstraints: [酒店每晚 500 元以内]\nevidence: [{ run: "true" }]';
  const { waymark, put, server, requests } = await world({
    files: { 'task.yaml': task },
    script: ['Done.'],
  });
  put({ '../home/.waymark/config.yaml': `model: compatible/org/mine\nbaseUrl: ${server.url}` });

  const { result } = await waymark(
    'run',
    '--task',
    'task.yaml',
    '--check',
    'ls',
    '--constraint',
    'Be brief.',
    '--json',
  );

  expect(result.evidence.map(({ subject }) => subject)).toEqual(['true', 'ls']);
  expect(requests[0].model).toBe('org/mine');
  expect(requests[0].last).toContain('- 酒店每晚 500 元以内\n- Be brief.');
});

test('the overview keeps each summary near its command', async () => {
  const { stdout } = await (await world()).waymark('--help');
  expect(stdout).toMatch(/^ {2}runs {2,24}List/m);
});
