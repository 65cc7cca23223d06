import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { scratch } from '../support/scratch.ts';

/** A server for one test. What `handle` returns is sent as JSON; null gives a 404. */
export async function loopback(handle) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: body && JSON.parse(body) };
    requests.push(request);
    const answer = handle(request, response);
    if (answer === null) response.writeHead(404).end();
    else if (answer !== undefined) response.end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

export function surroundings(env = {}, agrees = false) {
  const questions = [];
  const downloads = [];
  return {
    env,
    home: scratch(),
    questions,
    downloads,
    consent: async (question) => {
      questions.push(question);
      return agrees;
    },
    onDownload: (...report) => downloads.push(report),
  };
}

export const HELLO = { system: '', tools: [], messages: [{ role: 'user', text: 'Hello' }] };

export function asking(signal = new AbortController().signal) {
  const progress = [];
  return { run: 'r1', purpose: 'step', signal, progress, onProgress: (one) => progress.push(one) };
}
