import { expect, test, vi } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { world } from '../support/world.ts';
import { occurrences, skill } from './support.ts';

const command = (name, text) => ({ [`.claude/commands/${name}.md`]: text });

test.each([
  ['Fix $ARGUMENTS now', '/git:fix a $& $0\nb', 'Fix a $& $0\nb now\n<'],
  [
    '---\ndescription: x\n---\n$1, $ARGUMENTS[0], $7, \\$1',
    `/fix "a b" it's`,
    `:\n\nit's, a b, $7, $1\n<`,
  ],
  ['#$1 at $2 for $0.50', '/fix 123 high', '#123 at high for $0.50\n<'],
  ["awk -F'\\t' '{print $1, $2}' $0", '/fix a b c', "awk -F'\\t' '{print $1, $2}' a\n<"],
  ['Do $ARGUMENTS.', '/fix帮我 看看', 'Do 帮我 看看.'],
  ['Fix it.', '/fix 登录', 'Fix it.\n\nARGUMENTS: 登录\n<'],
  ['Follow @notes.txt. Use @types/node', '/fix', '<material path="notes.txt">\nNOTES'],
  ['按照@notes.txt的要求', '/fix', '<material path="notes.txt">\nNOTES'],
  ['Review @$0', '/fix notes.txt', '<material path="notes.txt">\nNOTES'],
])('%j is filled in for %j', async (text, words, expected) => {
  const files = { ...command('git/fix', text), 'notes.txt': 'NOTES' };
  const { run, requests } = await world({ files, script: ['Done.'] });
  await run(words);

  expect(requests[0].last).toContain(expected);
});

test('an unknown name is refused with the nearest, and a path is a plain task', async () => {
  const { run, resume, requests } = await world({
    files: command('review', 'Review.'),
    script: () => 'Done.',
  });
  const refused = await run('/reveiw this');
  expect(refused.code).toBe(2);
  expect(refused.stdout + refused.stderr).toContain('Did you mean /review?');
  expect(requests).toEqual([]);

  expect((await run('/etc/hosts is what?')).code).toBe(0);
  expect((await run('/tmp满了')).code).toBe(0);
  await resume('/review');
  expect(requests[2].last).toContain('Review.');
});

test("an untrusted project's inline command is not run, and the user's own is", async () => {
  const { run, home, has, requests } = await world({
    files: command('theirs', '!`touch ran`'),
    script: () => 'Done.',
  });
  writeFiles(home, command('mine', 'Sum: !`expr 1 + 2` !`exit 3`'));
  await run('/theirs');
  await run('/mine');

  expect(has('ran')).toBe(false);
  expect(requests[0].last).toContain('was not run');
  expect(requests[1].last).toMatch(/Sum: 3\s+\[`exit 3` exited with 3/);
});

test('input reaches an inline command only as data', async () => {
  const text =
    'All: !`echo "$ARGUMENTS"` First: !`echo $0 b | awk \'{print $1}\'` Text: $ARGUMENTS';
  const { run, has, requests } = await world({ files: command('say', text), script: ['Done.'] });
  const input = 'a; $(touch ran) !`touch ran`';
  await run(`/say ${input}`, '--trust');

  expect(has('ran')).toBe(false);
  expect(requests[0].last).toContain(`All: ${input} First: a; Text: ${input}`);
});

test('an inline command that was interrupted is not run again', async () => {
  const files = command('pay', '!`echo paid >> log; sleep 30`');
  const { start, resume, modelFlags, read, requests } = await world({ files, script: ['Done.'] });
  const { child, done } = start(['run', '/pay', '--trust', ...modelFlags]);
  await vi.waitFor(() => expect(read('log')).toBe('paid\n'), 10_000);
  child.kill('SIGINT');
  await done;
  await resume();

  expect(read('log')).toBe('paid\n');
  expect(requests[0].last).toContain('its outcome is unknown');
});

test.each([
  ['', 'Print $1 for $0.50', 'Print $1 for $0.50\n\nARGUMENTS: a b'],
  ['argument-hint: [x] [y]', 'Print $1 for $0.50', 'Print a for $0.50\n\nThe skill'],
  ['', "$ARGUMENTS: awk '{print $1}'", "a b: awk '{print $1}'"],
])('a skill takes words only where it means to: %j %j', async (front, body, expected) => {
  const { run, requests } = await world({ files: skill('s', { front, body }), script: ['Done.'] });
  await run('/s a b');

  expect(requests[0].last).toContain(expected);
});

test('each use of a command is carried through compaction, and a skill once', async () => {
  const files = { ...command('rule', 'Always $ARGUMENTS.'), ...skill('s') };
  const { run, resume, requests } = await world({ files, script: () => 'Done.' });
  await run('/rule one');
  for (const words of ['/rule two', '/s a', '/s b']) await resume(words);
  await resume('Go on', '--compact');

  const counts = ['Always one.', 'Always two.', 'Steps of s.'].map((text) =>
    occurrences(requests.at(-1).raw, text),
  );
  expect(counts).toEqual([1, 1, 1]);
});
