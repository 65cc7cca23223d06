import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { Transcript } from '../../src/hosts/terminal/transcript.ts';

const text = (lines) => lines.filter(Boolean).map((line) => stripVTControlCharacters(line));

test('a child has a line at its start and at its end, and shows what it does meanwhile', () => {
  const printed = [];
  const transcript = new Transcript((block) => printed.push(...block(80, false)));
  const start = (run, label) =>
    transcript.onEntry({ event: { type: 'child.started', run, label } });
  const does = (run, doing) => transcript.onProgress({ type: 'child', run, text: doing });

  start('r-1', '登录');
  start('r-10', 'billing');
  does('r-10', 'read bill.ts');
  does('r-1-1', 'grep token');
  expect(text(transcript.live(80))).toEqual([
    '  ⇢ 登录 · grep token',
    '  ⇢ billing · read bill.ts',
  ]);

  transcript.rest();
  expect(transcript.live(80)).toEqual([]);
  start('r-1', '登录');
  const ending = { status: 'verified', steps: 3, usage: { cost: 0.25 } };
  transcript.onEntry({ event: { type: 'child.rested', run: 'r-1', label: '登录', ...ending } });

  expect(transcript.live(80)).toEqual([]);
  expect(text(printed)).toEqual([
    '⇢ 登录 · started · r-1',
    '⇢ billing · started · r-10',
    '✓ 登录 · verified · 3 steps · $0.25',
  ]);
});
