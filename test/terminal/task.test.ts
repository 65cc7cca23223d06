import { describe, expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { terminalWorld } from '../support/tmux.ts';
import { bash, call, write } from '../support/world.ts';

const STEP = ['--autonomy', 'step'];

/** A reply that the model holds back until the test lets it go. */
function held(reply) {
  const { promise, resolve } = Promise.withResolvers();
  return { item: () => promise, release: () => resolve(reply) };
}

describe.skipIf(lacksProgram('tmux'))('a task in the terminal', () => {
  test('is typed, steered, approved, interrupted, resumed and undone', async () => {
    const reading = held(call('read', { path: 'sum.js' }));
    const edit = call('edit', { path: 'sum.js', old_string: 'a - b', new_string: 'a + b' });
    const w = await terminalWorld({
      rows: 50,
      files: { 'sum.js': 'export const sum = (a, b) => a - b;\n' },
      script: [reading.item, edit, { silent: true }, 'It **adds** now.'],
    });
    await w.open([...w.modelFlags, ...STEP, '--check', 'grep -q "a + b" sum.js']);

    w.enter('Fix the sum');
    await w.until(() => w.requests.length === 1);
    w.enter('Keep the name');
    await w.sees('next step: Keep the name');
    reading.release();

    await w.asked();
    expect(w.requests[1].last).toContain('Keep the name');
    expect(w.screen()).toContain('○ read sum.js · skipped\n');
    expect(w.screen()).toMatch(
      /\? edit sum.js\n.*\n {2}-export .* a - b;\n {2}\+export .* a \+ b;/,
    );
    expect(w.read('sum.js')).toContain('a - b');
    w.press('Enter');

    await w.until(() => w.requests.length === 3);
    w.type('Then write docs');
    w.press('Tab');
    await w.sees('queued: Then write docs');
    w.press('Escape');
    await w.sees(/cancelled.*─\n› Then write docs\n─/s);

    w.press('C-c', 'C-d');
    await w.sees(/To go on: waymark --resume \w+/);
    const run = /--resume (\w+)/.exec(w.screen())[1];
    w.enter('clear');
    await w.open(['--resume', run]);
    await w.sees(/› Fix the sum.*› Keep the name.*● edit sum.js/s);
    expect(w.screen().match(/-export/g)).toHaveLength(1);
    w.enter('Go on');
    await w.sees(/It adds now.\n\nverified: .*\n {2}✓ grep .*: failed before, passes now/);
    await w.sees(/compatible\/scripted · step · context \d+% · cached 0% · cost unknown$/);
    expect(w.requests[3].raw).not.toContain('Then write docs');

    w.enter('/undo');
    await w.until(() => w.read('sum.js').includes('a - b'));
  });

  test('an interrupted command keeps its line and its output, once', async () => {
    const w = await terminalWorld({ script: [bash('echo $((6 * 7)); sleep 60'), 'Left it.'] });
    await w.open(['Run it', ...w.modelFlags]);
    await w.sees('  42\n');
    w.press('Escape');
    await w.sees(/sleep 60 · interrupted\n {2}42\n\ncancelled/);
    w.enter('Leave it');

    await w.sees('› Leave it\n\nLeft it.');
  });

  test('a command that fails shows the end of its output', async () => {
    const w = await terminalWorld({ script: [bash('seq 9; exit 3'), 'It failed.'] });
    await w.open(['Run it', ...w.modelFlags]);

    await w.sees('  Exit code 3.\n  7\n  8\n  9\n\nIt failed.');
  });

  test('Enter sends a message that ends in a whole file name', async () => {
    const w = await terminalWorld({ files: { 'a.txt': 'x' }, script: ['Read.'] });
    await w.open();
    w.type('See @a.txt');
    await w.sees('→ a.txt');
    w.press('Enter');

    await w.sees('Read.');
  });

  test('a queued message follows the answer, which stays plain', async () => {
    const first = held('Paris.');
    const w = await terminalWorld({ script: [first.item, 'Rome.'] });
    await w.open(['Capital of France?', ...w.modelFlags]);
    await w.until(() => w.requests.length === 1);
    w.type('And of Italy?');
    w.press('Tab');
    await w.sees('queued: And of Italy?');
    first.release();

    await w.sees('Paris.\n\nunverified\n\n› And of Italy?\n\nRome.\n\nunverified\n');
  });

  test('an approval is denied with a reason, left for later, and remembered', async () => {
    const w = await terminalWorld({
      script: [bash('touch a'), bash('touch b'), bash('touch b'), 'Done.'],
    });
    await w.open(['Make a file', ...w.modelFlags, ...STEP]);
    await w.asked();
    w.enter('use b, 不要 a');
    await w.sees(/bash: touch b.*Esc leaves it/s);
    expect(w.requests[1].last).toContain('use b, 不要 a');

    w.press('Escape');
    await w.sees('Press Enter to see what it waits for.');
    w.press('Enter');
    await w.asked();
    expect(w.screen()).toContain('2. Always, in this workspace: bash(touch');
    w.enter('2');

    await w.sees('Done.');
    expect([w.has('a'), w.has('b')]).toEqual([false, true]);
  });

  test('keys that were meant for the prompt never answer an approval', async () => {
    const writing = held(write('a.txt', 'a'));
    const w = await terminalWorld({ script: [writing.item, 'Left it.'] });
    await w.open(['Make a file', ...w.modelFlags, ...STEP]);
    await w.until(() => w.requests.length === 1);
    w.type('and then');
    await w.sees('› and then');
    writing.release();
    await w.sees('Allow this?');
    w.press('Enter');
    await w.asked();
    w.press('Enter');
    w.enter('3');

    await w.sees(/Left it.*› and then/s);
    expect(w.has('a.txt')).toBe(false);
  });

  test('an approval shows every line of a long change', async () => {
    const lines = Array.from({ length: 300 }, (_, n) => `line ${n}`);
    const w = await terminalWorld({ script: [write('long.txt', lines.join('\n'))] });
    await w.open(['Write a lot', ...w.modelFlags, ...STEP]);
    await w.asked();

    expect(w.all().match(/(?<=\+)line \d+/g)).toEqual(lines);
  });

  test('a question takes an option, or words of your own', async () => {
    const ask = (question) => call('ask_user', { question, options: ['Red', 'Green'] });
    const w = await terminalWorld({ script: [ask('Which door?'), ask('Which roof?'), 'Noted.'] });
    await w.open(['Paint it', ...w.modelFlags]);
    await w.sees(/Which door\?.*1\. Red\n.*2\. Green.*Esc leaves it/s);
    w.press('Down', 'Enter');
    await w.sees(/Which roof\?.*Esc leaves it/s);
    w.enter('Slate grey');

    await w.sees('Noted.');
    expect(w.requests[1].last).toContain('Green');
    expect(w.requests[2].last).toContain('Slate grey');
  });
});
