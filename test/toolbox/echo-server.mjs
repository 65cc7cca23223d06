/** An MCP server that offers whatever tools.json lists, unchecked, and gives each call back. */

import { readFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const tools = JSON.parse(readFileSync('tools.json', 'utf8'));
const server = new Server({ name: 'echo', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({ tools }));
server.setRequestHandler('tools/call', ({ params }) => ({
  content: [{ type: 'text', text: JSON.stringify({ ran: params.name, input: params.arguments }) }],
}));
await server.connect(new StdioServerTransport());
