import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/world.ts';
import { worldWith } from './support.ts';

const s = { command: process.execPath, args: [join(import.meta.dirname, 'sloppy.mjs')] };

test('flaws in a list cost no tool, and an unpromised report of a change is heard', async () => {
  const names = ['bare', 'grow', 'late'];
  const script = [...names.map((name) => call(`mcp__s__${name}`, {})), 'Done.', 'Again.'];
  const w = await worldWith({ s }, { script });
  await w.run('Work');
  for (const [index, name] of names.entries())
    expect(w.requests[index + 1].last).toContain(`ran ${name}`);
  await w.run('From the cache');
  expect(w.requests[4].tools).toEqual(expect.arrayContaining(['mcp__s__bare', 'mcp__s__late']));
});

test('a folder that is missing is not blamed on the program', async () => {
  const script = [call('mcp__s__bare', {}), 'Done.'];
  const w = await worldWith({ s: { ...s, cwd: 'gone' } }, { script });
  await w.run('Work');
  expect(w.requests[1].last).toMatch(/"cwd", .*gone, does not exist/);
});
