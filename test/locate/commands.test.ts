import { execFile } from 'node:child_process';
import { expect, test } from 'vitest';
import { COMMAND, call, world } from '../support/world.ts';

const files = {
  'package.json': '{"scripts": {"test": "true"}}',
  // Without these, /feature refuses to start.
  '.agents/waymark.yaml': 'runners: { scenarios: "true", mutation: "true" }',
  'meetings/1.md': 'Notes',
  'meetings/2.md': 'Notes',
};

test.each([
  ["What's an OKR?", 'run'],
  ['Add an export to CSV', 'plan'],
  ['write a novel, a chapter a day', 'goal'],
  ['分别阅读三个模块', 'run'],
  ['rename 3000 photos by date', 'run'],
  ['turn the notes in meetings/ into action items', "run '/actions"],
  ['Write a report: first research, then an outline for my approval, then a draft', "run '/report"],
  ['Refactor the parser: first plan, then implement, then review', "run '/change"],
  ['Build a login feature in stages: first a spec, then code, then QA', "run '/feature"],
])('the command for "%s" runs', async (task, start) => {
  const w = await world({ files, script: () => call('give_up', { reason: 'Enough' }) });
  await w.waymark('trust');
  const { command } = (await w.waymark('locate', task, '--rules', ...w.modelFlags, '--json'))
    .result;
  expect(command).toMatch(new RegExp(`^waymark ${start}`));

  const script = `waymark() { "${process.execPath}" "${COMMAND}" "$@"; }; ${command} </dev/null`;
  const code = await new Promise((resolve) => {
    execFile('sh', ['-c', script], { cwd: w.folder, env: w.env }, (error) => resolve(error?.code));
  });
  expect(code).toBe(4);
  expect(w.requests.length).toBeGreaterThan(0);
});
