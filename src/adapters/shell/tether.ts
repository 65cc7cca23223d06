import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Environment } from './options.ts';
import { endFamily } from './process-tree.ts';
import { within } from './waiting.ts';
import { Watchdog } from './watchdog.ts';

/** Milliseconds in which a program may end by itself once its input has ended. */
const FAREWELL = 300;

/** Starts a program to talk to over its pipes. Neither it nor its children can outlive Waymark. */
export async function tether(
  [program, ...args]: readonly [string, ...string[]],
  { cwd, env }: { cwd: string; env: Environment },
): Promise<{ child: ChildProcessWithoutNullStreams; end(): Promise<void> }> {
  const variable = `WAYMARK_SERVER_${Math.random().toString(36).slice(2, 12).toUpperCase()}`;
  const isPosix = process.platform !== 'win32';
  const watchdog = isPosix ? new Watchdog(variable, undefined, '/usr/bin:/bin') : undefined;
  try {
    const marked = { ...env, [variable]: '1' };
    const child = spawn(program, args, { cwd, env: marked, detached: isPosix, windowsHide: true });
    const { pid } = child;
    if (pid === undefined) throw (await once(child, 'error'))[0];
    watchdog?.watch([pid]);
    const exited = new Promise((resolve) => child.once('exit', resolve));
    child.stdin.on('error', () => {});

    const end = async (): Promise<void> => {
      child.stdin.end();
      await within(FAREWELL, exited);
      await endFamily({ leaders: [pid], mark: `${variable}=` });
      watchdog?.dismiss();
      for (const stream of child.stdio) stream?.destroy();
    };
    return { child, end };
  } catch (error) {
    watchdog?.dismiss();
    throw error;
  }
}
