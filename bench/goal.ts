/** A goal of 50 rounds in one process, and killed again and again: its memory late against early. */

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedServer } from '../test/support/scripted-server/index.ts';
import { median, type Row } from './row.ts';
import { inScratch, MODELS, ROOT } from './site.ts';

const ROUNDS = 50;

/** Prime, so that the kills fall on each of a round's five requests in turn. */
const SAMPLE_EVERY = 23;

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

/** Gives the peak memory so far at each sample, which is also when a process is killed. */
async function play(folder: string, kills: boolean): Promise<number[]> {
  const cwd = join(folder, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'count'), '0');
  writeFileSync(join(cwd, 'long.txt'), 'A line of the file that each round reads.\n'.repeat(500));

  const peaks: number[] = [];
  let child: ChildProcess;
  let requests = 0;
  const server = await scriptedServer(({ headers, messages }: Sent) => {
    if (++requests % SAMPLE_EVERY === 0) {
      peaks.push(peakOf(child));
      if (kills) child.kill('SIGKILL');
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

function goalRow(name: string, kills: boolean): Row {
  return {
    name: `memory: ${name}`,
    unit: 'MB',
    target: 1.2,
    skip: process.platform === 'linux' ? undefined : "needs Linux's /proc",
    async measure() {
      const peaks = await inScratch((folder) => play(folder, kills));
      return { value: median(peaks.slice(-3)), base: median(peaks.slice(0, 3)) };
    },
  };
}

export const GOAL_ROWS = [goalRow('goal, one process', false), goalRow('goal, with kills', true)];
