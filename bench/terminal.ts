/** How soon the terminal echoes a key: the first one, and one late in a long conversation. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { scriptedServer } from '../test/support/scripted-server/index.ts';
import { interleave, type Row } from './row.ts';
import { inScratch, MODELS, ROOT } from './site.ts';

const skip = process.platform === 'linux' ? undefined : "needs util-linux's script";
const ANSWER = '## Answer\n\nSome **Markdown**, 一些中文, and a list:\n\n- one\n- two';
const PATIENCE = 60_000;

interface Terminal {
  /** Sends keys, and gives the milliseconds until the output matches. */
  time(keys: string, awaited: RegExp): Promise<number>;
  close(): Promise<unknown>;
}

/** A shell in a pseudo-terminal, which runs the command once it is sent a line. */
async function terminalFor(command: string, folder: string): Promise<Terminal> {
  const env = { PATH: process.env.PATH, HOME: folder, TERM: 'xterm', WAYMARK_API_KEY: 'dummy' };
  const line = `stty cols 120 rows 40; read _; echo set; read _; ${command}; echo ended`;
  const child = spawn('script', ['-qfc', line, '/dev/null'], { cwd: folder, env });
  const exit = once(child, 'exit');
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
  child.stdin.on('error', () => undefined);

  async function time(keys: string, awaited: RegExp): Promise<number> {
    const signal = AbortSignal.timeout(PATIENCE);
    const at = performance.now();
    output = '';
    child.stdin.write(keys);
    while (!awaited.test(output)) await once(child.stdout, 'data', { signal });
    return performance.now() - at;
  }

  await time('\n', /set/);
  return {
    time,
    close() {
      // Ctrl+U and Ctrl+D.
      child.stdin.write('\x15\x04');
      return exit;
    },
  };
}

function withWaymark<Value>(
  work: (open: () => Promise<Terminal>, folder: string) => Promise<Value>,
): Promise<Value> {
  return inScratch(async (folder) => {
    const server = await scriptedServer(() => {
      server.requests.length = 0;
      return ANSWER;
    });
    const flags = `--model ${MODELS.chat} --base-url ${server.url} --context-window 1000000`;
    const command = `"${process.execPath}" "${join(ROOT, 'bin', 'waymark.cjs')}" ${flags}`;
    return work(() => terminalFor(command, folder), folder).finally(() => server.close());
  });
}

const READY: Row = {
  name: 'terminal: prompt ready',
  unit: 'ms',
  target: 5,
  skip,
  measure: (rounds) =>
    withWaymark(async (open, folder) => {
      async function bare(): Promise<number> {
        const terminal = await terminalFor(`"${process.execPath}" -e 0`, folder);
        return terminal.time('\n', /ended/).finally(() => terminal.close());
      }
      async function ready(): Promise<number> {
        const terminal = await open();
        const took = (await terminal.time('\n', /›/)) + (await terminal.time('Z', /›.* Z/));
        await terminal.close();
        return took;
      }
      await ready();
      return interleave(rounds, bare, ready);
    }),
};

const KEY: Row = {
  name: 'terminal: key, 1,000 messages',
  unit: 'ms',
  target: 1.2,
  skip,
  isSlow: true,
  measure: (rounds) =>
    withWaymark(async (open) => {
      async function after(messages: number): Promise<Terminal> {
        const terminal = await open();
        await terminal.time('\n', /›/);
        for (let sent = 0; sent < messages; sent++)
          await terminal.time(`Question ${sent}\r`, /unverified/);
        return terminal;
      }
      const press = (terminal: Terminal) => async (): Promise<number> => {
        await setTimeout(20);
        const took = await terminal.time('Z', /›.* Z/);
        await terminal.time('\x7f', /›/);
        return took;
      };
      const [early, late] = [await after(10), await after(1000)];
      const figure = await interleave(rounds * 5, press(early), press(late));
      await Promise.all([early.close(), late.close()]);
      return figure;
    }),
};

export const TERMINAL_ROWS: Row[] = [READY, KEY];
