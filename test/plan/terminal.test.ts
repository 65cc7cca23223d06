import { expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { terminalWorld } from '../support/tmux.ts';
import { drafts, WORK } from './support.ts';

test.skipIf(lacksProgram('tmux')).each([
  ['1', 'verified: All the evidence holds', true],
  ['2', 'waymark goal --name greet', false],
])('in the terminal, choice %s leads to "%s"', async (choice, words, hasWorked) => {
  const w = await terminalWorld({ rows: 60, columns: 120, script: [...drafts(), ...WORK] });
  await w.open();
  w.enter('/plan greet');
  await w.asked();
  expect(w.screen()).toContain('run: test -f hello.txt');
  w.enter(choice);
  await w.sees(words);
  expect(w.has('hello.txt')).toBe(hasWorked);
});
