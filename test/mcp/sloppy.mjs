/** A server written by hand, without an SDK, that bends the protocol as such servers do. */

import { createInterface } from 'node:readline';

const tools = [{ name: 'grow' }, { name: 'bare', description: null, inputSchema: {} }, {}, null];
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'sloppy', version: '1' },
  }),
  'tools/list': () => ({ tools, nextCursor: null }),
  'tools/call': ({ name }) => {
    if (name === 'grow') {
      tools.push({ name: 'late' });
      send({ method: 'notifications/tools/list_changed' });
    }
    return { content: [{ type: 'hologram' }, { type: 'text', text: `ran ${name}` }, null] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method in METHODS) send({ id, result: METHODS[method](params) });
  else if (id !== undefined) send({ id, error: { code: -32601, message: 'No such method' } });
}
