/** `waymark mcp serve`. See docs/mcp-server.md. */

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { InputError } from '../../core/errors.ts';
import { isLoopback } from '../../machinery/hosts.ts';
import { setupOf } from '../../settings/contract.ts';
import type { Arguments } from '../cli/command.ts';
import { interruption, taskOptions } from '../cli/headless.ts';
import { print, printJson, tell } from '../cli/output.ts';
import type { Listening } from './http.ts';
import { Service } from './service.ts';

export async function serve(given: Arguments): Promise<number> {
  if (given.words.length > 1) throw new InputError('`waymark mcp serve` takes flags alone.');
  const options = { ...taskOptions(given), baseline: !given.has('no-baseline') };
  const listening = listeningOf(given);
  const stopped = once(interruption(), 'abort');
  const service = new Service(options);
  // A bad flag or config is refused now, and not with each call.
  setupOf({}, options);
  await service.offered();

  if (listening) {
    const server = await (await import('./http.ts')).listen(service.newServer, listening);
    announce(server.url, listening, given.has('json'));
    await stopped;
    await service.close();
    server.close();
  } else {
    const server = serveStdio(service.newServer);
    await Promise.race([stopped, once(process.stdin, 'end')]);
    await service.close();
    await server.close();
  }
  return 0;
}

/** Undefined for stdio. */
function listeningOf(given: Arguments): Listening | undefined {
  const port = given.one('port');
  if (port === undefined) {
    if (given.one('host') === undefined && given.all('allow-host').length === 0) return undefined;
    throw new InputError('--host and --allow-host go with --port.');
  }
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new InputError('--port must be a number up to 65535, or 0 for any free port.');
  return {
    host: given.one('host') || '127.0.0.1',
    port: Number(port),
    names: given.all('allow-host'),
    token: process.env.WAYMARK_TOKEN?.trim() || randomBytes(24).toString('base64url'),
  };
}

/** A token that the user set is not printed. */
function announce(url: string, { host, token }: Listening, isJson: boolean): void {
  const made = process.env.WAYMARK_TOKEN?.trim() ? undefined : token;
  if (!isLoopback(host) || ['0.0.0.0', '::'].includes(host))
    tell(
      'Other machines can reach this server, and HTTP is not encrypted. Put TLS in front of it.',
    );
  if (isJson) return printJson({ url, token: made });
  print(`Serving MCP at ${url}\nAuthorization: Bearer ${made ?? '$WAYMARK_TOKEN'}`);
}
