import { world } from '../support/world.ts';

export const FOLDER = '.agents/tasks/job';
export const CHECK = ['--check', 'test -f done'];

export const isStep = ({ headers }) => headers['x-waymark-purpose'] === 'step';

/** A world whose script is for the steps alone. `summary` answers each request for a handoff. */
export async function goalWorld({ steps, summary = () => 'Dead end: the old parser.', ...rest }) {
  let played = 0;
  const script = (request) => {
    if (!isStep(request)) return summary(request);
    const reply = typeof steps === 'function' ? steps : steps[played++];
    return typeof reply === 'function' ? reply(request) : reply;
  };
  const made = await world({ script, ...rest });
  const args = (...more) => ['goal', ...more, '--name', 'job', ...made.modelFlags, '--json'];
  return {
    ...made,
    args,
    goal: (...more) => made.start(args(...more)).done,
    /** The first message of each round. */
    seeds: () =>
      made.requests
        .filter((request) => isStep(request) && request.messages.length === 1)
        .map(({ last }) => last),
  };
}
