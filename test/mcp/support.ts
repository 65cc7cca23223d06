import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT } from '../support/needs.ts';
import { world } from '../support/world.ts';

const SHOP = join(import.meta.dirname, 'shop.mjs');

export const reference = (name, ...args) => ({
  command: process.execPath,
  args: [join(ROOT, 'node_modules/@modelcontextprotocol', `server-${name}/dist/index.js`), ...args],
});

/** A server of our own. `mode` picks its protocol or its fault. */
export const shop = (mode = 'new', more = {}) => ({
  command: process.execPath,
  args: [SHOP, mode],
  ...more,
});

/** A world whose user has these servers, so that they need no trust. */
export async function worldWith(mcpServers, options = {}) {
  const made = await world(options);
  const serve = (servers) =>
    made.put({ '../home/.waymark/mcp.json': JSON.stringify({ mcpServers: servers }) });
  serve(mcpServers);
  /** The lines that the shop wrote down, which begin with this word. */
  const logged = (word) =>
    (made.has('shop.log') ? made.read('shop.log').split('\n') : [])
      .filter((line) => line.startsWith(`${word} `))
      .map((line) => line.slice(word.length + 1));
  const living = () => [...logged('started'), ...logged('child')].filter(isAlive);
  return { ...made, serve, logged, living };
}

export function isAlive(pid) {
  try {
    process.kill(Number(pid), 0);
    return !existsSync('/proc') || !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The shop over HTTP. Gives its address. */
export async function shopOnHttp(cwd) {
  const child = spawn(process.execPath, [SHOP, 'http'], {
    cwd,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return String((await once(child.stdout, 'data'))[0]).trim();
}
