const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

type Environment = Readonly<Record<string, string | undefined>>;

/** The variable that names the proxy for this address, if one does. */
export function proxyVariable(url: URL, env: Environment = process.env): string | undefined {
  if (LOOPBACK.test(url.hostname)) return undefined;
  const name = url.protocol === 'https:' ? 'https_proxy' : 'http_proxy';
  return [name, name.toUpperCase()].find((variable) => env[variable]);
}

/** The variables for Node's own proxy support, which also applies `NO_PROXY`. */
export function proxyFor(url: URL, env: Environment = process.env): NodeJS.ProcessEnv | undefined {
  const variable = proxyVariable(url, env);
  if (!variable) return undefined;
  const { [variable]: given = '', no_proxy, NO_PROXY } = env;
  const proxy = given.includes('://') ? given.trim() : `http://${given.trim()}`;
  if (!/^https?:/.test(proxy) || !URL.canParse(proxy))
    throw new Error(`${variable} must be an http:// or https:// address.`);
  return { [variable]: proxy, no_proxy, NO_PROXY };
}
