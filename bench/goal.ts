/** A goal of 50 rounds that is killed again and again: the last processes' memory against the first. */

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedServer } from '../test/support/scripted-server/index.ts';
import { median, type Row } from './row.ts';
import { inScratch, MODELS, ROOT } from './site.ts';

const ROUNDS = 50;

/** Prime, so that the kills fall on each of a round's five requests in turn. */
const KILL_EVERY = 23;

interface Sent {
  readonly headers: Record<string, string>;
  readonly messages: readonly unknown[];
}

const call = (name: string, input: object) => ({ calls: [{ name, arguments: input }] });

/** Megabytes. */
function peakOf({ pid }: ChildProcess): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) * 1024) / 1e6;
}

/** Gives the peak memory of each process that was killed. */
async function play(folder: string): Promise<number[]> {
  const cwd = join(folder, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'count'), '0');
  writeFileSync(join(cwd, 'long.txt'), 'A line of the file that each round reads.\n'.repeat(500));

  const peaks: number[] = [];
  let child: ChildProcess;
  let requests = 0;
  const server = await scriptedServer(({ headers, messages }: Sent) => {
    if (++requests % KILL_EVERY === 0) {
      peaks.push(peakOf(child));
      child.kill('SIGKILL');
    }
    if (headers['x-waymark-purpose'] !== 'step') return 'The count went up.';
    const steps = [
      call('read', { path: 'long.txt' }),
      call('read', { path: 'count' }),
      call('bash', { command: 'echo $(($(cat count) + 1)) > count' }),
    ];
    return steps[messages.length >> 1] ?? 'Done.';
  });

  const env = { PATH: process.env.PATH, HOME: folder };
  const run = async (...args: string[]): Promise<number | null> => {
    const command = [join(ROOT, 'bin', 'waymark.cjs'), ...args];
    child = spawn(process.execPath, command, { cwd, env, stdio: 'ignore' });
    return (await once(child, 'exit'))[0];
  };
  try {
    const model = ['--model', MODELS.chat, '--base-url', server.url];
    let code = await run('goal', 'Count', '--check', `grep -qx ${ROUNDS} count`, ...model);
    while (code === null) code = await run('resume', 'last');
    if (code !== 0) throw new Error(`The goal ended with exit code ${code}.`);
    return peaks;
  } finally {
    await server.close();
  }
}

export const GOAL_ROW: Row = {
  name: 'memory: goal of 50 rounds',
  unit: 'MB',
  target: 1.15,
  skip: process.platform === 'linux' ? undefined : "needs Linux's /proc",
  async measure() {
    const peaks = await inScratch(play);
    return { value: median(peaks.slice(-3)), base: median(peaks.slice(0, 3)) };
  },
};
