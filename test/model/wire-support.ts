import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { connect } from '../../src/adapters/model/wire/index.ts';
import { callsOf, textOf } from '../../src/core/messages.ts';
import { scriptedServer } from '../support/scripted-server/index.ts';

export const FORMATS = ['chat', 'messages', 'responses', 'gemini'];

export const READ = {
  name: 'read',
  description: 'Reads a file.',
  input: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
};

export function prompt(messages = [{ role: 'user', text: 'Hello' }]) {
  return { system: 'Be brief.', tools: [READ], messages };
}

export function asking(more = {}) {
  return { run: 'r1', purpose: 'step', signal: new AbortController().signal, ...more };
}

export function modelAt(baseUrl, format = 'chat', more = {}) {
  const model = connect({ name: `${format}/m`, id: 'm', format, baseUrl, ...more });
  onTestFinished(() => model.close());
  return model;
}

export async function scripted(script, format = 'chat', more = {}) {
  const server = await scriptedServer(script);
  onTestFinished(() => server.close());
  return { server, model: modelAt(server.url, format, more) };
}

/** Starts a server of the test's own on loopback, and gives its port. */
export async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return server.address().port;
}

export async function serving(handler) {
  return `http://127.0.0.1:${await listening(createServer(handler))}/v1`;
}

export function failureOf(model, more = {}) {
  return model.ask(prompt(), asking(more)).then(
    (reply) => Promise.reject(new Error(`Expected a failure, got ${JSON.stringify(reply)}`)),
    (error) => error,
  );
}

/** A reply as history, with a result for each of its calls. */
export function answered(reply, result = {}) {
  const results = callsOf(reply.parts).map(({ id, name }) => {
    return { role: 'tool', call: id, name, text: 'result', failed: false, ...result };
  });
  return [{ role: 'assistant', model: reply.model, parts: reply.parts }, ...results];
}

/** What a reply says, without its ids and signatures. */
export function gist(parts) {
  const thoughts = parts.filter((part) => part.type === 'reasoning');
  return {
    text: textOf(parts),
    reasoning: thoughts.map((part) => part.text).join(''),
    calls: callsOf(parts).map((call) => ({
      name: call.name,
      arguments: JSON.parse(call.arguments),
    })),
  };
}

export function chatStream(...deltas) {
  const events = deltas.map((delta) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
  return `${events.join('')}data: [DONE]\n\n`;
}
