/** Peak resident memory, summed over the process tree. */

import { readdirSync, readFileSync } from 'node:fs';
import { interleave, type Row } from './row.ts';
import { atSite, type Launch, type Scenario } from './site.ts';

const procFile = (pid: number, name: string): string =>
  readFileSync(`/proc/${pid}/${name}`, 'utf8');

function childrenOf(pid: number): number[] {
  const lists = readdirSync(`/proc/${pid}/task`).map((id) => procFile(pid, `task/${id}/children`));
  return lists.join(' ').split(' ').filter(Boolean).map(Number);
}

/** In bytes. Each process counts at its own peak so far, so no peak falls between two samples. */
function treeSize(pid: number, parentCommand: string): number {
  try {
    // Between fork and exec, a process only shares the pages of its parent.
    const command = procFile(pid, 'cmdline');
    const peak = /VmHWM:\s+(\d+)/.exec(procFile(pid, 'status'))?.[1] ?? 0;
    const isForkOfNode = command === parentCommand && command.includes('node');
    const own = isForkOfNode ? 0 : Number(peak) * 1024;
    return childrenOf(pid).reduce((sum, child) => sum + treeSize(child, command), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

async function peakOf({ pid, done }: Launch): Promise<number> {
  const ownCommand = procFile(process.pid, 'cmdline');
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, treeSize(pid, ownCommand))), 1);
  await done.finally(() => clearInterval(sampler));
  return peak / 1e6;
}

function memory(name: string, target: number, calls: Scenario['calls']): Row {
  return {
    name: `memory: ${name}`,
    unit: 'MB',
    target,
    skip: process.platform === 'linux' ? undefined : "needs Linux's /proc",
    measure: (rounds) =>
      atSite({ calls }, (site) =>
        interleave(
          Math.ceil(rounds / 5),
          () => peakOf(site.bareNode()),
          () => peakOf(site.waymark()),
        ),
      ),
  };
}

const bash = (command: string) => ({ name: 'bash', arguments: { command } });

export const MEMORY_ROWS: Row[] = [
  // The command lasts long enough to be sampled.
  memory('read and shell', 2, [
    { name: 'read', arguments: { path: 'README.md' } },
    bash('ls; sleep 0.05'),
  ]),
  memory('500 MB of output', 3, [bash('yes "a line of a very long log" | head -c 500000000')]),
];
