/** What tools from outside add to the first request, beside a project that has none. */

import type { Row } from './row.ts';
import { atSite } from './site.ts';
import { countFirstRequest } from './skills.ts';

/** Answers just enough of MCP to list its tools. */
const SERVER = `
const tools = Array.from({ length: Number(process.argv[2]) }, (_, index) => ({
  name: 'find_record_' + index,
  description: 'Finds the records of team ' + index + ' by their owner and their state.',
  inputSchema: { type: 'object', properties: { owner: { type: 'string' }, state: { type: 'string' } } },
}));
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'records', version: '1' } },
    'tools/list': { tools },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: 'Unknown method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

const SERVERS = ['billing', 'shipping', 'tickets', 'calendar', 'inventory'];

function addedTokens(count: number): Row {
  const server = { command: process.execPath, args: ['server.cjs', `${count / SERVERS.length}`] };
  const mcpServers = Object.fromEntries(SERVERS.map((name) => [name, server]));
  const scenario = {
    files: { 'server.cjs': SERVER, '.mcp.json': JSON.stringify({ mcpServers }) },
    flags: ['--trust'],
    // So the servers' lists are in the cache when the request is counted.
    calls: [{ name: 'search_tools', arguments: { query: 'records' } }],
  };
  return {
    name: `tokens: added by ${count} tools`,
    unit: 'tokens',
    target: count < 1000 ? 2700 : 200,
    measure: async () => ({
      value: (await atSite(scenario, countFirstRequest)) - (await atSite({}, countFirstRequest)),
    }),
  };
}

export const TOOL_ROWS: Row[] = [addedTokens(10), addedTokens(1000)];
