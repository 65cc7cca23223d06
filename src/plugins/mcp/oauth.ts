/** OAuth 2.1. The SDK speaks it; this gives it a memory. */

import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import type { Remote } from './entries.ts';
import { type Login, noteChallenge, readLogin, updateLogin } from './logins.ts';
import type { Site } from './options.ts';

const TO_ANSWER = 30_000;

/** Sends the stored token, and renews it. It never begins a login, since nobody may be there. */
export function bearerOf(remote: Remote, site: Site): AuthProvider {
  const { url } = remote;
  let sent: string | undefined;
  let renewal: Promise<void> | undefined;
  const renew = async (): Promise<void> => {
    const login = readLogin(url, site);
    // Another process was quicker, and a refresh token may work only once.
    if (login.tokens && login.tokens.access_token !== sent) return;
    if (!login.tokens?.refresh_token) throw new UnauthorizedError();
    const provider = providerOf(remote, login, site);
    // Without this, the SDK would register anew with an issuer that the user has never seen.
    const renewer = { ...provider, saveClientInformation: undefined };
    const outcome = await authorize(renewer, url, login).catch((error: unknown) => {
      if (error instanceof TypeError || error instanceof DOMException) throw error;
    });
    const isRenewed = readLogin(url, site).tokens?.access_token !== sent;
    if (outcome !== 'AUTHORIZED' && !isRenewed) throw new UnauthorizedError();
  };
  return {
    token: async () => (sent = readLogin(url, site).tokens?.access_token),
    onUnauthorized({ response }) {
      const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
      noteChallenge(url, site, { scope, metadataUrl: resourceMetadataUrl?.href });
      return (renewal ??= renew().finally(() => (renewal = undefined)));
    },
  };
}

/** Stores nothing until tokens come, so a login that is given up leaves the old one whole. */
export function providerOf({ url, oauth }: Remote, start: Login, site: Site): OAuthClientProvider {
  const { redirectUrl = '' } = start;
  const { clientId, clientSecret, clientMetadataUrl } = oauth;
  let { client, tokens } = start;
  if (clientId) client ??= { client_id: clientId, client_secret: clientSecret };
  let verifier = '';
  let discovered: OAuthDiscoveryState | undefined;
  return {
    redirectUrl,
    clientMetadataUrl,
    sdkLogger: {},
    clientMetadata: {
      client_name: 'Waymark',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => client,
    saveClientInformation: (registered) => void (client = registered),
    tokens: () => tokens,
    saveTokens(issued) {
      tokens = issued;
      updateLogin(url, site, { client, tokens, redirectUrl });
    },
    invalidateCredentials: () => void (tokens = undefined),
    codeVerifier: () => verifier,
    saveCodeVerifier: (made) => void (verifier = made),
    discoveryState: () => discovered,
    saveDiscoveryState: (state) => void (discovered = state),
    redirectToAuthorization: () => undefined,
  };
}

/** One leg of the flow: a refresh, the way to the browser, or with a code the way back. */
export function authorize(
  provider: OAuthClientProvider,
  serverUrl: string,
  { scope, metadataUrl }: Login,
  back?: { authorizationCode: string; iss?: string },
): ReturnType<typeof auth> {
  return auth(provider, {
    serverUrl,
    scope,
    resourceMetadataUrl: metadataUrl ? new URL(metadataUrl) : undefined,
    fetchFn: (address, init) => fetch(address, { ...init, signal: AbortSignal.timeout(TO_ANSWER) }),
    ...back,
  });
}
