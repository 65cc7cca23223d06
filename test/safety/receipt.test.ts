import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bash, COMMAND, call, world, write } from '../support/world.ts';

const CHECK = 'echo looking; grep -q good a';

async function finished(task = {}, answer = 'Done.') {
  const whole = {
    result: 'Make a good',
    evidence: [{ run: CHECK }],
    constraints: ['Be brief.'],
    ...task,
  };
  const w = await world({
    files: { 'task.yaml': JSON.stringify(whole) },
    script: [write('a', 'good'), answer],
  });
  const { result } = await w.run('--task', 'task.yaml');
  return {
    ...w,
    result,
    verify: () => w.start(['verify', 'last', '--json'], { env: { WAYMARK_API_KEY: '' } }).done,
  };
}

describe('the receipt', () => {
  test('has each requirement, its evidence and judge, the files, the tree, and what was not checked', async () => {
    const w = await finished({ evidence: [{ run: CHECK }, { human: 'Reads well.' }] });
    await w.resume('--approve', 'Lovely.');

    const { stdout } = await w.waymark('show', 'last');

    expect(stdout).toContain(
      `✓ ${CHECK}: failed before, passes now (judged by a program, exit code 0)\n    looking`,
    );
    expect(stdout).toMatch(/✓ human Reads well\.: .*judged by a person/);
    expect(stdout).toContain('the user approved ("Lovely."): Reads well.');
    expect(stdout).toContain('- a (added)');
    expect(stdout).toMatch(/Tree\n- [0-9a-f]{40}\n/);
    expect(stdout).toMatch(/Not checked\n[^]*"Be brief\."/);
    expect(stdout).toContain('  1 → write a');
  });

  test('in Markdown, sets all foreign text as code', async () => {
    const hostile = '``` @everyone <img src=x> `a`\n# Title';
    const w = await finished({ result: hostile, constraints: [hostile] }, hostile);

    const { stdout } = await w.waymark('show', 'last', '--markdown');

    expect(stdout).toMatch(/^## Waymark: verified/);
    expect(stdout.replace(/(`+)[^]*?[^`]\1(?!`)/g, '')).not.toMatch(/@everyone|<img|# Title/);
  });
});

describe('verify', () => {
  test('checks again with no model, and leaves the run as it was', async () => {
    const w = await finished({ evidence: [{ run: 'echo $RANDOM$RANDOM; grep -q good a' }] });

    const { code, result } = await w.verify();

    expect([code, w.requests.length]).toEqual([0, 2]);
    expect(result).toMatchObject({
      held: true,
      treeChanged: false,
      tree: w.result.tree,
      evidence: [{ held: true }],
    });
    expect(result.evidence[0].output).not.toBe(w.result.evidence[0].output);
    expect((await w.resume()).result).toEqual(w.result);
  });

  test.each([
    ['b', 0],
    ['a', 4],
  ])('says that %s has changed since', async (path, code) => {
    const w = await finished();
    w.put({ [path]: 'bad' });
    expect(await w.verify()).toMatchObject({
      code,
      result: { held: code === 0, treeChanged: true, changedSince: [path] },
    });
    expect((await w.waymark('verify', 'last')).stdout).toContain('The tree has changed');
  });

  test("a person's approval stands only while the run's files are as they were", async () => {
    const w = await finished({ evidence: [{ human: 'Reads well.' }] });
    expect((await w.verify()).code).toBe(4);
    await w.resume('--approve');
    w.put({ unrelated: 'x' });
    expect((await w.verify()).code).toBe(0);
    rmSync(join(w.folder, 'a'));
    expect((await w.verify()).code).toBe(4);
  });

  test('a run without evidence does not hold', async () => {
    const w = await finished({ evidence: [] });
    expect(await w.verify()).toMatchObject({ code: 4, result: { held: false, evidence: [] } });
  });
});

test('a proposed check counts once a person accepts it, and not before', async () => {
  const script = [
    call('propose_check', { command: 'touch ran; test -f a' }),
    'Done.',
    write('a', 'x'),
    'Done now.',
  ];
  const { run, resume, has, waymark } = await world({ script });

  expect((await run('Work')).result).toMatchObject({
    status: 'answered',
    evidence: [],
    proposed: ['touch ran; test -f a'],
  });
  expect(has('ran')).toBe(false);

  expect((await resume('--accept')).result).toMatchObject({
    status: 'verified',
    answer: 'Done now.',
    proposed: [],
  });
  expect((await waymark('show', 'last')).stdout).toContain('the user amended the contract');
});

describe('notify', () => {
  const configured = async (command, script, files = {}) => {
    const w = await world({ script, files });
    w.put({ '../home/.waymark/config.yaml': JSON.stringify({ notify: command }) });
    return w;
  };

  test("is told of each wait and end, with the model's words as data", async () => {
    const question = '$(touch hacked) "ok"?';
    const w = await configured('echo "$WAYMARK_STATUS $WAYMARK_MESSAGE" >> ../told', [
      call('ask_user', { question }),
      'Done.',
    ]);
    await w.run('Work');
    await w.resume('yes');
    await w.resume();
    expect(w.read('../told')).toBe(
      `waiting ${question}\nanswered No program or person checked the result.\n`,
    );
    expect(w.has('hacked')).toBe(false);
  });

  test('may answer the run at once', async () => {
    const answer = `test $WAYMARK_STATUS != waiting || node ${COMMAND} resume $WAYMARK_RUN --answer yes`;
    const w = await configured(answer, [call('ask_user', { question: 'Now?' }), 'Done.']);
    await w.run('Work');
    expect((await w.resume()).result.status).toBe('answered');
  });

  test('that fails changes nothing, and one that the run rewrote is not run', async () => {
    const script = ['Done.', bash('echo "touch ../escaped" > tell.sh'), 'Done.'];
    const w = await configured('sh ./tell.sh', script, { 'tell.sh': 'exit 7' });
    expect(await w.run('Work')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('exit code 7'),
    });
    expect((await w.run('Work')).stderr).toContain('was not run');
    expect(w.has('../escaped')).toBe(false);
  });
});
