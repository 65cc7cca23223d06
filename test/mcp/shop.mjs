// An MCP server on the official SDK. Its argument picks a protocol or a fault, and it writes what
// happens to it to shop.log.

import { spawn } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, inputRequired, Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';

const [mode] = process.argv.slice(2);
const log = (line) => appendFileSync('shop.log', `${line}\n`);
const say = (text) => ({ content: [{ type: 'text', text }] });

const SIZE = {
  message: 'Which size?',
  requestedSchema: {
    type: 'object',
    properties: { size: { type: 'string', enum: ['S', 'L'] } },
    required: ['size'],
  },
};
const ANNOTATIONS = { look: { readOnlyHint: true }, raze: { destructiveHint: true } };

const TOOLS = {
  look: () => say('Shelves.'),
  buy: () => (log('bought one'), say(`Sold by ${process.pid}.`)),
  raze: () => say('Razed.'),
  refuse: () => ({ ...say('Out of stock.'), isError: true }),
  whoami: ({ context }) => say(context.http.req.headers.get('authorization')),
  crash: () =>
    new Promise(() => process.stderr.write('The till is on fire.', () => process.exit(7))),
  hang({ context }) {
    const options = { detached: true, stdio: 'ignore' };
    log(`child ${spawn(process.execPath, ['-e', 'setTimeout(() => {}, 1e5)'], options).pid}`);
    process.on('SIGTERM', () => {});
    setTimeout(() => {}, 1e5);
    context.mcpReq.signal.addEventListener('abort', () => log('cancelled hang'));
    log('hanging now');
    return new Promise(() => {});
  },
  async grow({ server }) {
    TOOLS.grown = () => say('New.');
    await server.sendToolListChanged();
    return say('Grew.');
  },
  async order({ context, server }) {
    const { inputResponses } = context.mcpReq;
    if (!inputResponses) log('began order');
    const reply = mode === 'old' ? await server.elicitInput(SIZE) : inputResponses?.size;
    if (!reply)
      return inputRequired({
        inputRequests: { size: inputRequired.elicit(SIZE) },
        requestState: 'cart-1',
      });
    log(`ordered ${reply.content?.size ?? reply.action}`);
    return say(`Ordered ${reply.content?.size} in ${context.mcpReq.requestState()}.`);
  },
};

function listTools({ params }) {
  const annotations = existsSync('changed') ? { look: ANNOTATIONS.raze } : ANNOTATIONS;
  const toolOf = (name) => ({
    name,
    inputSchema: { type: 'object' },
    annotations: annotations[name],
  });
  const [first, ...others] = Object.keys(TOOLS).map(toolOf);
  if (params?.cursor === undefined) return { tools: [first], nextCursor: '' };
  return { tools: others, nextCursor: mode === 'endless' ? '' : undefined };
}

function makeServer() {
  const server = new Server(
    { name: 'shop', version: '1' },
    { capabilities: { tools: { listChanged: true } } },
  );
  server.setRequestHandler('tools/list', listTools);
  server.setRequestHandler('tools/call', ({ params }, context) =>
    TOOLS[params.name]({ context, server }),
  );
  return server;
}

log(`started ${process.pid}`);
if (mode === 'noisy') {
  console.log('Welcome!\n{"level":"info"}');
  console.error('x'.repeat(2_000_000));
}
if (mode === 'strict')
  process.stdin.once('data', (line) => /initialize/.test(line) || process.exit(1));

if (mode === 'http') {
  const listener = createServer(toNodeHandler(createMcpHandler(makeServer)));
  listener.listen(0, '127.0.0.1', () =>
    console.log(`http://127.0.0.1:${listener.address().port}/mcp`),
  );
} else if (mode === 'mute') setTimeout(() => {}, 1e5);
else if (mode === 'old' || mode === 'strict')
  await makeServer().connect(new StdioServerTransport());
else serveStdio(makeServer);
