import { call } from '../support/world.ts';

export const delegate = (...tasks) =>
  call('delegate', { tasks: tasks.map(([agent, task, more]) => ({ agent, task, ...more })) });

/** `main` is the top run's script, and each other one is for the child whose task begins so. */
export const team = (scripts) => (request) => {
  const step = request.messages.filter(({ role }) => role === 'assistant').length;
  const reply = scripts[nameOf(request)]?.[step];
  return typeof reply === 'function' ? reply(request) : reply;
};

export function nameOf({ headers, messages }) {
  if (!headers['x-waymark-run'].includes('-')) return 'main';
  return /^\w+/.exec(messages.find(({ role }) => role === 'user').text)[0];
}

export const requestsOf = ({ requests }, name) => requests.filter((one) => nameOf(one) === name);

/** The latest news that a run's model got. */
export const heard = (place, name = 'main') => requestsOf(place, name).at(-1).last;

export const PATIENCE = { timeout: 30_000 };
