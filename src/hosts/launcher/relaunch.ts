import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { findNode } from './private-node.ts';

/** Runs the same command line on a newer Node, and ends as that does. */
export function relaunch(): void {
  const node = findNode(process.env);
  const args = process.argv.slice(1);
  // Where a process can be replaced, nothing is left between the caller and Waymark.
  if (process.platform !== 'win32') process.execve?.(node, [node, ...args], process.env);

  const child = spawn(node, args, {
    stdio: ['inherit', 'inherit', 'inherit', 'pipe'],
    env: { ...process.env, WAYMARK_LIFELINE: '3' },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => child.kill(signal));
  }
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
  child.on('error', (error) => {
    process.stderr.write(`error: Could not start ${node}: ${error.message}\n`);
    process.exit(1);
  });
}
