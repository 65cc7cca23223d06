/** The part of a login that needs a person and a browser. */

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server as Listener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { computeScopeUnion } from '@modelcontextprotocol/client';
import { InputError, ToolError } from '../../api.ts';
import type { Entry, Remote } from './entries.ts';
import { causesOf } from './failures.ts';
import { readLogin } from './logins.ts';
import { authorize, providerOf } from './oauth.ts';
import type { Site } from './options.ts';
import { Server } from './server.ts';

const PATIENCE = 5 * 60_000;

interface Person {
  readonly signal: AbortSignal;
  show(address: string): void;
}

export async function logIn(entry: Entry, site: Site, person: Person): Promise<void> {
  const { address: remote, name } = entry;
  if (remote.type === 'stdio')
    throw new InputError(`"${name}" is a command. Only a server with a URL has a login.`);
  // A server says where to log in, and for which scopes, as it turns a request away.
  const server = new Server(entry, site);
  try {
    await server.ready(person.signal);
  } catch (error) {
    if (!(error instanceof ToolError && /^(login_needed|access_denied)$/.test(error.type)))
      throw error;
  } finally {
    await server.close();
  }

  const listener = createServer();
  try {
    await once(listener.listen(Number(remote.oauth.callbackPort ?? 0), '127.0.0.1'), 'listening');
    await throughBrowser(remote, site, listener, person);
  } catch (error) {
    throw new Error(`The login to "${name}" failed: ${causesOf(error)}`);
  } finally {
    listener.close().closeAllConnections();
  }
}

async function throughBrowser(
  remote: Remote,
  site: Site,
  listener: Listener,
  person: Person,
): Promise<void> {
  const known = readLogin(remote.url, site);
  const wanted = { ...known, scope: computeScopeUnion(remote.oauth.scopes, known.scope) };
  const redirectUrl = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
  const state = randomBytes(24).toString('base64url');
  const provider = {
    ...providerOf(remote, { redirectUrl }, site),
    state: () => state,
    redirectToAuthorization(address: URL) {
      if (!/^https?:$/.test(address.protocol)) throw new Error('it has no web page to log in on.');
      person.show(address.href);
    },
  };
  const returned = returnOf(listener, state, person.signal);
  await authorize(provider, remote.url, wanted);

  const query = await returned;
  if (!query) throw new Error('the browser did not come back.');
  const authorizationCode = query.get('code');
  if (!authorizationCode)
    throw new Error(query.get('error_description') ?? query.get('error') ?? 'no code came back.');
  await authorize(provider, remote.url, wanted, {
    authorizationCode,
    iss: query.get('iss') ?? undefined,
  });
}

/** Only the browser that was sent off knows `state`. Any other request is turned away. */
function returnOf(
  listener: Listener,
  state: string,
  signal: AbortSignal,
): Promise<URLSearchParams | undefined> {
  const { promise, resolve } = Promise.withResolvers<URLSearchParams | undefined>();
  setTimeout(() => resolve(undefined), PATIENCE).unref();
  signal.addEventListener('abort', () => resolve(undefined));
  listener.on('request', ({ url = '' }, response) => {
    const query = new URLSearchParams(url.replace(/^[^?]*/, ''));
    const isOurs = query.get('state') === state;
    response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain' });
    if (isOurs)
      response.end('You can close this page, and go back to Waymark.', () => resolve(query));
    else response.end('This is not the login that Waymark is waiting for.');
  });
  return promise;
}
