import { expect, test } from 'vitest';
import { world } from '../support/world.ts';

test('with no terminal, a task runs headless', async () => {
  const w = await world({ script: ['Paris.'] });
  const { code, stdout } = await w.waymark('name', 'the', 'capital', ...w.modelFlags);

  expect(code).toBe(0);
  expect(stdout).toMatch(/^Paris.\n\nanswered/);
  expect(w.requests[0].last).toContain('name the capital');
});

test.each(['hello', '你好', 'how are you'])('waymark %s is a task', async (task) => {
  const w = await world({ script: ['Hi.'] });
  const { code } = await w.waymark(...task.split(' '), ...w.modelFlags);

  expect(code).toBe(0);
  expect(w.requests[0].last).toContain(task);
});

test.each([
  [['hlep'], 'Did you mean "help"?'],
  [[], 'give a task: waymark run'],
  [['--resume', 'last'], 'use: waymark resume RUN'],
  [['resum', 'last'], 'Did you mean "resume"?'],
  [['rnu', 'Fix it'], 'Did you mean "run"?'],
  [['eval', 'smoke'], 'has no command "eval"'],
  [['verfy'], 'Did you mean "verify"?'],
  [['--modle', 'x'], 'Did you mean --model?'],
  [['Fix it', '--check', 'npm', 'test'], 'Put quotes around a value'],
])('waymark %j starts nothing, and says what to do', async (args, advice) => {
  const { code, stderr } = await (await world()).waymark(...args);

  expect(stderr).toContain(advice);
  expect(code).toBe(2);
});
