import { once } from 'node:events';
import { createServer } from 'node:http';
import * as chat from './chat.ts';
import * as gemini from './gemini.ts';
import * as messages from './messages.ts';
import * as responses from './responses.ts';
import { checkRequest, demand, Refusal } from './rules.ts';

const FORMATS = { chat, messages, responses, gemini };
const ROUTES = {
  chat: /\/chat\/completions$/,
  messages: /\/messages$/,
  responses: /\/responses$/,
  gemini: /\/models\/(.+):streamGenerateContent$/,
};

/** Shared by all servers, so that a run resumed against a second one sees no id twice. */
let callsIssued = 0;

/**
 * A model server on loopback that plays a script in any of the four formats, and refuses what the
 * real APIs refuse.
 *
 * `script` is a list of replies, or a function `(request, index) => reply`; an item of the list
 * may be such a function too. A reply is a string, or an object with any of:
 *
 * - `text`, `reasoning`, `calls: [{ name, arguments, id }]` (arguments: an object, or raw text)
 * - `finish: 'length'`, `usage: { input, cached, output }`
 * - `error: { status, body, headers }`
 * - `breakStream`: the connection drops before the reply's end
 * - `silent`: the headers arrive, and nothing more
 * - `raw`: the very bytes of the body
 *
 * A refused request is listed in `requests` and `refusals`, and uses up no reply.
 */
export async function scriptedServer(script) {
  const requests = [];
  const refusals = [];
  const reasonings = new Map();
  let played = 0;

  async function nextReply(request) {
    const index = played++;
    const item = typeof script === 'function' ? script : script[index];
    const reply = typeof item === 'function' ? await item(request, index) : item;
    demand(reply !== undefined, `the script has no reply for request ${index + 1}`);
    return typeof reply === 'string' ? { text: reply } : reply;
  }

  async function serve(incoming, response) {
    const at = performance.now();
    const raw = Buffer.concat(await incoming.toArray()).toString();
    if (incoming.method !== 'POST') return sendError(response, { status: 404 });
    const request = { at, raw, headers: incoming.headers, path: incoming.url };
    requests.push(request);
    read(request, reasonings);
    const reply = await nextReply(request);
    const whole = complete(reply, request, reasonings);
    const events = FORMATS[request.format].write(whole, request.model);
    request.repliedAt = performance.now();
    send(response, reply, events);
  }

  const server = createServer({ noDelay: true }, (incoming, response) => {
    serve(incoming, response).catch((error) => {
      if (incoming.readableAborted) return;
      const message = error instanceof Refusal ? error.message : error.stack;
      refusals.push(message);
      const body = { type: 'error', error: { type: 'invalid_request_error', message } };
      sendError(response, { status: 400, body });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    refusals,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

/** Adds the format-neutral view to a request, then checks it. */
function read(request, reasonings) {
  const path = request.path.split('?')[0];
  const format = Object.keys(ROUTES).find((name) => ROUTES[name].test(path));
  demand(format, `no such route: ${path}`);
  const body = JSON.parse(request.raw);
  const model = ROUTES[format].exec(path)[1] ?? body.model;
  Object.assign(request, { format, body, model });
  demand(model, 'model is required');
  const reasoningOf = (id) => reasonings.get(`${format} ${model} ${id}`);
  const view = FORMATS[format].read(body, { model, reasoningOf, headers: request.headers });
  const news = view.messages.slice(view.messages.findLastIndex((m) => m.role === 'assistant') + 1);
  Object.assign(request, view, {
    tools: view.tools.map((tool) => tool.name),
    last: news.map((message) => message.text).join('\n'),
  });
  checkRequest(view, FORMATS[format].legalName);
}

/** Fills in what the script left out, and notes the reasoning that must come back with a call. */
function complete({ text = '', reasoning = '', calls = [], finish, usage }, request, reasonings) {
  const whole = calls.map(({ id, name, arguments: input = {} }) => {
    const issued = `call_${++callsIssued}`;
    if (reasoning) reasonings.set(`${request.format} ${request.model} ${issued}`, reasoning);
    const json = typeof input === 'string' ? input : JSON.stringify(input);
    return { id: id ?? issued, name, arguments: json };
  });
  const written = text + reasoning + whole.map((call) => call.arguments).join('');
  const tokens = (text) => Math.ceil(text.length / 4);
  const counts = { input: tokens(request.raw), cached: 0, output: tokens(written), ...usage };
  return { text, reasoning, calls: whole, finish, usage: counts };
}

function send(response, reply, { content, ending }) {
  if (reply.error) return sendError(response, reply.error);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (reply.silent) response.flushHeaders();
  else if (reply.breakStream) response.write(`:\n\n${content.join('')}`, () => response.destroy());
  else response.end(reply.raw ?? [...content, ...ending].join(''));
}

function sendError(response, { status = 500, body, headers }) {
  const content = body ?? { error: { message: `Scripted error ${status}` } };
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof content === 'string' ? content : JSON.stringify(content));
}
