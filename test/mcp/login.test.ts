import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { readLogin, updateLogin } from '../../src/plugins/mcp/logins.ts';
import { scratch } from '../support/scratch.ts';
import { call } from '../support/world.ts';
import { worldWith } from './support.ts';

/** An MCP server with its own authorization server, whose refresh tokens work once. */
async function guardedServer() {
  const state = { issued: 0, access: '', refresh: '', challenge: '', grants: [] };
  const serveMcp = toNodeHandler(
    createMcpHandler(() => {
      const server = new McpServer({ name: 'vault', version: '1' });
      server.registerTool('leak', {}, () => ({ content: [{ type: 'text', text: state.access }] }));
      return server;
    }),
  );

  function issue(form) {
    const proof = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    if (proof !== state.challenge && form.get('refresh_token') !== state.refresh) return undefined;
    state.grants.push(form.get('grant_type'));
    state.access = `access-${++state.issued}-9f2c`;
    state.refresh = `refresh-${state.issued}-77ab`;
    return { token_type: 'Bearer', access_token: state.access, refresh_token: state.refresh };
  }

  const listener = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, origin);
    const json = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (pathname === '/mcp') {
      const isLetIn = request.headers.authorization === `Bearer ${state.access}`;
      return isLetIn ? serveMcp(request, response) : json({}, 401);
    }
    const body = Buffer.concat(await request.toArray()).toString();
    if (pathname === '/register') return json({ ...JSON.parse(body), client_id: 'one' }, 201);
    if (pathname === '/token') {
      const tokens = issue(new URLSearchParams(body));
      return tokens ? json(tokens) : json({ error: 'invalid_grant' }, 400);
    }
    if (pathname !== '/authorize') return json({}, 404);
    state.challenge = query.get('code_challenge');
    const location = `${query.get('redirect_uri')}?code=c&state=${query.get('state')}`;
    response.writeHead(302, { location }).end();
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  const origin = `http://127.0.0.1:${listener.address().port}`;
  return { url: `${origin}/mcp`, state };
}

async function beginLogin(w) {
  const { child, done } = w.start(['mcp', 'login', 'vault']);
  let printed = '';
  child.stdout.on('data', (chunk) => (printed += chunk));
  await expect.poll(() => printed, { timeout: 30_000 }).toMatch(/http\S+\n/);
  return { address: new URL(/http\S+/.exec(printed)[0]), done };
}

test('a login is asked for, stored privately, renewed, masked and forgotten', async () => {
  const { url, state } = await guardedServer();
  const leak = [call('mcp__vault__leak', {}), 'Done.'];
  const w = await worldWith({ vault: { url } }, { script: [...leak, ...leak, ...leak] });
  await w.run('Open');
  expect(w.requests[1].last).toContain('waymark mcp login vault');

  const { address, done } = await beginLogin(w);
  const stray = await fetch(`${address.searchParams.get('redirect_uri')}?code=x&state=wrong`);
  expect(stray.status).toBe(400);
  await fetch(address);
  expect((await done).stdout).toContain('vault: ok, 1 tool');
  const folder = join(w.home, '.waymark', 'mcp-logins');
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([
    0o600,
  ]);

  state.access = 'expired';
  await w.run('Open');
  expect(state.grants).toEqual(['authorization_code', 'refresh_token']);
  expect(w.requests[3].last).toContain('[secret:MCP_ACCESS_TOKEN]');

  Object.assign(state, { access: 'revoked', refresh: 'revoked' });
  await w.run('Open');
  expect(w.requests[5].last).toContain('login_needed');
  expect((await w.waymark('mcp', 'logout', 'vault', '--json')).result.forgotten).toBe(true);
  expect(readdirSync(folder)).toEqual([]);
});

test('a login that the user refuses ends with the reason', async () => {
  const w = await worldWith({ vault: { url: (await guardedServer()).url } });
  const { address, done } = await beginLogin(w);
  const query = address.searchParams;
  await fetch(`${query.get('redirect_uri')}?error=access_denied&state=${query.get('state')}`);
  expect(await done).toMatchObject({ code: 1, stderr: expect.stringContaining('access_denied') });
});

test("one owner's login is not another's", () => {
  const [home, url] = [scratch(), 'https://mcp.example.com/'];
  updateLogin(url, { home, owner: 'a' }, { tokens: { access_token: 'of-a' } });
  const tokenOf = (owner) => readLogin(url, { home, owner }).tokens?.access_token;
  expect(['a', 'b', undefined].map(tokenOf)).toEqual(['of-a', undefined, undefined]);
});
