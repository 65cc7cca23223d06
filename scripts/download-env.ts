import { homedir } from 'node:os';
import { join } from 'node:path';

const FOR_DOWNLOADS =
  /^((https?|no|all)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|PIP_\w+|npm_config_(registry|cache|userconfig|cafile))$/i;

/** The variables with which npm and pip reach their registries under another HOME, and no others. */
export function downloadEnv(): Record<string, string | undefined> {
  return {
    npm_config_userconfig: join(homedir(), '.npmrc'),
    npm_config_cache: join(homedir(), '.npm'),
    npm_config_prefer_offline: 'true',
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => FOR_DOWNLOADS.test(name))),
  };
}
