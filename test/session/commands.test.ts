import { expect, test, vi } from 'vitest';
import { BUILT_IN } from '../../src/plugins/pipelines/built-in/index.ts';
import { bash, call, write } from '../support/world.ts';
import { HELD, talk, until } from './support.ts';

// Stands in for a plugin that brings a command.
vi.mock('../../src/plugins/identity/index.ts', async (original) => {
  const { identity } = await original();
  const run = (input, { cwd, tell, send }) => (input ? send(`Review ${input}`) : tell(cwd));
  return {
    identity(host) {
      host.command({ name: 'review', summary: 'Reviews a file', hint: 'FILE', run });
      return identity(host);
    },
  };
});

test('the contract is amended before the first message', async () => {
  const w = await talk({ script: [write('a', 'x'), 'Done.'], options: { checks: ['false'] } });
  for (const line of [
    '/check test -e a',
    '/constraint Be brief',
    '/contract drop 1',
    '/contract protect docs/**',
    '/contract steps 7',
  ]) {
    await w.say(line);
  }
  expect(w.told.at(-1)).toMatch(
    /1\. check: test -e a\n.*2\. constraint: Be brief\n.*3\. protect: docs.*\n.*7 steps/,
  );
  await w.say('Work');
  expect(w.results[0]).toMatchObject({ status: 'verified', evidence: [{ subject: 'test -e a' }] });
  expect(w.requests[0].last).toContain('Be brief');
});

test('an amendment at rest is journaled, spends nothing, and withdraws a stale verdict', async () => {
  const w = await talk({ script: ['One.', write('a', 'x'), 'Two.'] });
  await w.say('Hello');
  await w.say('/contract time 5m');
  await w.say('/check test -e a');
  expect(w.requests).toHaveLength(1);
  const { result } = await w.waymark('show', 'last', '--json');
  expect(result).toMatchObject({ status: 'stopped', evidence: [{ checked: false }] });

  await w.say('Make it');
  expect(w.requests[1].last).toMatch(/amended the contract[^]*test -e a[^]*Make it/);
  expect(w.statuses()).toEqual(['answered', 'verified']);
  expect(w.events('contract.amended').at(-1).contract.stop.time).toBe(300_000);
});

test('an amendment during the work counts from the next step, and skips no call', async () => {
  const both = { calls: [...bash(HELD).calls, ...write('a', 'x').calls] };
  const w = await talk({ script: [both, 'Done.'], options: { autonomy: 'auto' } });
  const done = w.say('Work');
  await until(() => w.has('began'));
  void w.say('/check test -e a');
  await w.say('/contract');
  expect(w.told[0]).toContain('No check');
  w.put({ go: '' });
  await done;
  expect(w.requests[1].last).toContain('test -e a');
  expect(w.statuses()).toEqual(['verified']);
});

test('a proposed check is shown, and runs once it is accepted', async () => {
  const w = await talk({ script: [call('propose_check', { command: 'true' }), 'Done.'] });
  await w.say('Work');
  await w.say('/contract');
  expect(w.told[0]).toContain('Proposed by the model: true');
  await w.say('/contract accept');
  expect(w.statuses()).toEqual(['answered', 'verified']);
});

test.each([
  ['/contract drop 9', 'no item "9"'],
  ['/contract steps many', 'not "many"'],
  ['/contract burn', 'no change to a contract'],
  ['/autonomy wild', 'one of step, guarded, auto'],
  ['/model nosuch/x', 'nosuch'],
  ['/undo', 'not begun'],
  ['/compact', 'not begun'],
  ['/resume nosuch', 'no run "nosuch"'],
  ['!', 'Give a command'],
  [' ', 'needs some words'],
])('%j is refused and given back', async (text, why) => {
  const w = await talk();
  expect(await w.say(text)).toEqual({ refused: { text } });
  expect(w.errors).toEqual([expect.stringContaining(why)]);
});

test('/model and /autonomy count from the next step, and in a new conversation', async () => {
  const w = await talk({ script: ['One.', write('a', 'x'), 'Three.'] });
  await w.say('Hello');
  await w.say('/model compatible/other');
  await w.say('/autonomy step');
  expect(w.session.standing).toMatchObject({ model: 'compatible/other', autonomy: 'step' });
  await w.say('Write');
  await w.say('/new');
  await w.say('Again');

  expect(w.requests.map(({ model }) => model)).toEqual(['scripted', 'other', 'other']);
  expect(w.statuses()).toEqual(['answered', 'waiting', 'answered']);
  expect(w.requests[2].messages).toHaveLength(1);
  expect(w.pasts).toEqual([[]]);
});

test('/undo goes back one turn at a time, and asks about a conflict', async () => {
  const script = [
    write('a', '1'),
    write('b', '1'),
    'One.',
    write('a', '2'),
    'Two.',
    'Yes.',
    write('c', '1'),
    'Three.',
  ];
  const w = await talk({ script, picks: [0] });
  for (const line of ['First', 'Second', 'A question', '/undo']) await w.say(line);
  expect(w.read('a')).toBe('1');
  for (const line of ['Third', '/undo']) await w.say(line);
  expect([w.read('a'), w.has('c')]).toEqual(['1', false]);
  w.put({ b: 'mine' });
  await w.say('/undo');
  expect(w.choices).toHaveLength(1);
  expect([w.has('a'), w.read('b')]).toEqual([false, 'mine']);
});

test('/fork goes on in a copy, and /resume picks the original', async () => {
  const w = await talk({ script: ['One.', 'In the fork.', 'Back.'], picks: [0] });
  for (const line of ['Hello', '/fork', 'Try this', '/resume', 'And this']) await w.say(line);
  const [first, forked, back] = w.results.map(({ run }) => run);
  expect(forked).not.toBe(first);
  expect(back).toBe(first);
  expect(w.choices[0].choices).toEqual([
    { label: 'Hello', detail: expect.stringContaining(first) },
  ]);
  expect(w.requests[2].raw).not.toContain('Try this');
});

const summarising = (request) =>
  request.headers['x-waymark-purpose'] === 'step' ? 'An answer.' : 'What was learned.';

test('/context, /compact and /handoff', async () => {
  const w = await talk({ script: summarising });
  for (const line of ['Hello', '/context', '/compact', '/handoff']) await w.say(line);
  expect(w.errors).toEqual([]);
  expect(w.told).toEqual([
    expect.stringContaining('Largest blocks'),
    expect.stringMatching(/went from \d+ to \d+ tokens/),
    expect.stringContaining('Continue @handoff.md'),
  ]);
  expect(w.events('context.opened')).toHaveLength(2);
  expect(w.read('handoff.md')).toContain('What was learned.');
});

test('a second correction offers a fresh context with the contract and all the words', async () => {
  const w = await talk({ script: summarising, picks: [0], options: { constraints: ['Be brief'] } });
  const lines = ['Format it', 'No, use tabs', 'I said tabs, not spaces'];
  for (const line of lines) await w.say(line);
  expect(w.choices).toHaveLength(1);
  const [seed] = w.requests.at(-1).messages;
  for (const text of [...lines, 'Be brief', 'What was learned.']) expect(seed.text).toContain(text);
});

test('commands of plugins and skills are listed without a model, and run', async () => {
  const skill = (more) => `---\ndescription: Ships it.\n${more}---\nShip carefully.`;
  const files = {
    '.agents/skills/ship/SKILL.md': skill(''),
    '.agents/skills/inner/SKILL.md': skill('user-invocable: false\n'),
    '.agents/commands/greet.md': 'Greet $ARGUMENTS',
  };
  const bare = await talk({
    files,
    options: { model: undefined, baseUrl: undefined },
    env: { WAYMARK_API_KEY: '' },
  });
  const names = (await bare.session.commands()).map(({ name }) => name);
  const added = ['review', ...Object.keys(BUILT_IN), 'greet', 'ship'];
  expect(names.slice(names.indexOf('help') + 1)).toEqual(added);

  const w = await talk({ files, script: ['One.', 'Two.'] });
  for (const line of ['/help', '/review', '/review a.ts', '/greet Ada']) await w.say(line);
  expect(w.told).toEqual([expect.stringMatching(/\/review FILE +Reviews a file/), w.folder]);
  expect(w.requests[0].last).toContain('Review a.ts');
  expect(w.requests[1].last).toContain('Greet Ada');
});
