import type { Caller } from '../caller.ts';
import { listServers } from '../mcp.ts';
import type { Finding } from './finding.ts';

/** No line where there are no servers. A run does without one that fails, so that is a warning. */
export async function examineServers(trust: boolean, caller: Caller): Promise<Finding[]> {
  const { servers, problems } = await listServers(trust, caller);
  if (servers.length + problems.length === 0) return [];
  const lines = servers.map(({ name, status, problem }) => `${name}: ${problem ?? status}`);
  if (problems.length === 0 && servers.every(({ problem }) => !problem))
    return [{ name: 'mcp', status: 'ok', text: servers.map(({ name }) => name).join(', ') }];
  return [{ name: 'mcp', status: 'warning', text: [...lines, ...problems].join('\n') }];
}
