import { world, write } from '../support/world.ts';

export const FOLDER = '.agents/tasks/greet';
export const TASK = 'result: hello.txt greets the reader.\nevidence:\n  - run: test -f hello.txt\n';
export const STEPS = '# Steps\n\n1. Write hello.txt, in Welsh.\n';

/** The replies of a planner that writes both files and answers. */
export const drafts = (task = TASK, steps = STEPS) => [
  {
    calls: [
      ...write(`${FOLDER}/task.yaml`, task).calls,
      ...write(`${FOLDER}/plan.md`, steps).calls,
    ],
  },
  'Planned.',
];
export const WORK = [write('hello.txt', 'Helo\n'), 'Done.'];

export async function planning(setting) {
  const w = await world(setting);
  const plan = (...flags) =>
    w.waymark('plan', 'Greet the reader', '--name', 'greet', ...flags, ...w.modelFlags, '--json');
  return {
    ...w,
    plan,
    runs: async () => JSON.parse((await w.waymark('runs', '--json')).stdout).runs,
  };
}
