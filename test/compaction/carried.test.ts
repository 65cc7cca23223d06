import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, write } from '../support/world.ts';
import { expectWithin, HOTEL, longWorld, notes, textOf } from './support.ts';

const count = (text, part) => text.split(part).length - 1;
const lastText = (w) => textOf(w.requests.at(-1));

test.for([
  ['attached', 'Continue @next.md'],
  ['piped', 'Continue'],
  ['piped as the task', undefined],
])("a handoff that is %s stays the user's, three runs on", async ([how, task]) => {
  const w = await longWorld({ replies: [write('a.txt', 'a'), ...Array(6).fill('Done.')] });
  await w.run('Plan my trip', '--constraint', HOTEL, '--autonomy', 'step');
  await w.resume('--deny', 'Not that file', '--handoff', 'next.md');
  const flags = [...w.modelFlags, '--context-window', '4000', '--handoff', 'next.md'];
  for (let turn = 0; turn < 2; turn++) {
    const input = how === 'attached' ? undefined : w.read('next.md');
    await w.start(['run', ...(task ? [task] : []), ...flags], { input }).done;
    await w.resume('Go on', '--compact');
    for (const text of [lastText(w), w.read('next.md')]) {
      for (const said of ['Plan my trip', HOTEL, 'Not that file']) {
        expect(count(text, `<user>\n${said}\n</user>`)).toBe(1);
      }
      expect(text).toMatch(/<denied>\nwrite .*\nDo not get the same effect another way.\n<user>/);
    }
    expect(count(w.read('next.md'), '# Handoff')).toBe(1);
  }
});

test('a short attached file is carried whole, and a long one by name', async () => {
  const files = { 'spec.md': HOTEL, ...notes(1, 300) };
  const w = await longWorld({ files, replies: ['Half.', 'Done.'] });
  await w.run('Do what @spec.md says to @0.txt', '--context-window', '32000');
  await w.resume('And the rest', '--compact');
  expect(lastText(w)).toContain(HOTEL);
  expect(lastText(w)).toMatch(/Read one again.*\n.*\n- 0\.txt/);
  expect(count(lastText(w), 'And the rest')).toBe(1);
});

test.for(['task', 'message', 'answer'])('a long paste in a %s goes by pointer', async (where) => {
  const paste = `First this.\n${notes(1, 1400)['0.txt']}Then that.`;
  const first = { task: [], message: ['Hello.'], answer: [call('ask_user', { question: 'Log?' })] };
  const w = await longWorld({ replies: [...first[where], 'Done.', 'Done.'] });
  let done = await w.run(where === 'task' ? paste : 'Hi', '--context-window', '16000');
  if (where !== 'task') done = await w.resume(...(where === 'answer' ? ['--answer'] : []), paste);
  expect(done.result.status).toBe('answered');
  const { stdout, stderr } = await w.resume('Again', '--compact');
  expect(stdout + stderr).toContain('too long to carry whole');
  expectWithin(16_000, w.requests);
  const [, file] = /<user>\nFirst this[^]*Then that.\n.*is in (\S+\.txt)/.exec(lastText(w));
  expect(readFileSync(file, 'utf8')).toBe(paste);
});

test('a summary is kept although a call came with it', async () => {
  const text = notes(1, 3)['0.txt'].trim();
  const summary = () => ({ ...write('no.txt', ''), text });
  const w = await longWorld({ replies: ['Half.', 'Done.'], summary });
  await w.run('Work');
  await w.resume('Go on', '--compact');
  expect([lastText(w), w.has('no.txt')]).toEqual([expect.stringContaining(text), false]);
});
