import { expect, onTestFinished } from 'vitest';
import { openSession } from '../../src/operations/session/index.ts';
import { MODELS, world } from '../support/world.ts';

/** A session in this process, with a front that records all and answers from `replies` and `picks`. */
export async function talk({ options = {}, replies = [], picks = [], ...setting } = {}) {
  const place = await world(setting);
  const seen = { events: [], progress: [], told: [], errors: [], results: [] };
  const asked = { requests: [], choices: [], pasts: [] };
  const front = {
    env: place.env,
    cwd: place.folder,
    onEntry: ({ event }) => seen.events.push(event),
    onProgress: (progress) => seen.progress.push(progress),
    onResult: (result) => seen.results.push(result),
    onSwitched: (past) => asked.pasts.push([...past]),
    onStatus: () => undefined,
    tell: (text, tone) => (tone ? seen.errors : seen.told).push(text),
    async decide(request, signal) {
      asked.requests.push(request);
      const reply = replies.shift();
      return typeof reply === 'function' ? reply(request, signal) : reply;
    },
    async choose(title, choices) {
      asked.choices.push({ title, choices });
      return picks.shift();
    },
  };
  const open = () => {
    const opened = openSession(
      { model: MODELS.chat, baseUrl: place.server.url, ...options },
      front,
    );
    onTestFinished(() => opened.close());
    return opened;
  };
  const session = open();
  const events = (type) => seen.events.filter((event) => event.type === type);
  return {
    ...place,
    ...seen,
    ...asked,
    /** What was put to the person. */
    waits: asked.requests,
    requests: place.requests,
    session,
    open,
    events,
    say: (text, when) => session.submit({ text }, when),
    said: () => events('user.said').map(({ text }) => text),
    statuses: () => seen.results.map(({ status }) => status),
  };
}

export const until = (condition) => expect.poll(condition, { timeout: 30_000 }).toBeTruthy();

/** A command that goes on until the test makes the file `go`. */
export const HELD = 'touch began; until [ -e go ]; do sleep 0.05; done';
