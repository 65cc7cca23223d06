/** OAuth logins: one file for each owner and server address, which only the user can read. */

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client';
import { canonical, digest, InputError } from '../../api.ts';
import { orNothing, textOf } from '../../machinery/disk.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import type { Entry } from './entries.ts';
import type { Site } from './options.ts';

const LOGIN_FORMAT = 1;

/** What a server said that it wants, as it turned a request away. */
export interface Challenge {
  readonly scope?: string;
  readonly metadataUrl?: string;
}

export interface Login extends Challenge {
  /** These two name their issuer, and are sent to no other. */
  readonly client?: StoredOAuthClientInformation;
  readonly tokens?: StoredOAuthTokens;
  readonly redirectUrl?: string;
}

export function readLogin(url: string, site: Site): Login {
  const path = pathOf(url, site);
  if (!existsSync(path)) return {};
  const stored = orNothing(() => JSON.parse(textOf(path)));
  if (stored?.version !== LOGIN_FORMAT) {
    throw new InputError(
      `${path} is not in a format that this Waymark knows. Upgrade Waymark, or delete it.`,
    );
  }
  // The file's name is no proof of whose it is.
  return stored.url === url && stored.owner === site.owner ? stored : {};
}

export function updateLogin(url: string, site: Site, change: Login): void {
  const login = { ...readLogin(url, site), ...change };
  const whose = { version: LOGIN_FORMAT, url, owner: site.owner };
  writePrivately(pathOf(url, site), JSON.stringify({ ...login, ...whose }));
}

/** Returns whether there was one. */
export function forgetLogin(url: string, site: Site): boolean {
  const { tokens } = readLogin(url, site);
  rmSync(pathOf(url, site), { force: true });
  return tokens !== undefined;
}

/** The next login asks for these scopes too. */
export function noteChallenge(url: string, site: Site, challenge: Challenge): void {
  const known = readLogin(url, site);
  const scopes = `${known.scope ?? ''} ${known.tokens?.scope ?? ''} ${challenge.scope ?? ''}`;
  const scope = [...new Set(scopes.split(' ').filter(Boolean))].join(' ') || undefined;
  updateLogin(url, site, { scope, metadataUrl: challenge.metadataUrl ?? known.metadataUrl });
}

export function secretsOfLogin({ address }: Entry, site: Site): Record<string, string> {
  if (address.type === 'stdio') return {};
  const { tokens, client } = orNothing(() => readLogin(address.url, site)) ?? {};
  return {
    MCP_ACCESS_TOKEN: tokens?.access_token ?? '',
    MCP_REFRESH_TOKEN: tokens?.refresh_token ?? '',
    MCP_CLIENT_SECRET: client?.client_secret ?? '',
  };
}

function pathOf(url: string, { home, owner }: Site): string {
  return join(home, 'mcp-logins', `${digest(canonical([url, owner]))}.json`);
}
