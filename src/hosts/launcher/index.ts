/** The command's entry. It runs on old versions of Node too, so it uses nothing new itself. */

import { isSupportedNode } from './version.ts';

async function launch(): Promise<void> {
  if (!isSupportedNode()) return (await import('./relaunch.ts')).relaunch();

  if (process.env.WAYMARK_LIFELINE) dieWithLauncher(Number(process.env.WAYMARK_LIFELINE));
  const { main } = await import('../cli/main.ts');
  process.exit(await main(process.argv.slice(2)));
}

/** A killed launcher can pass no signal on, but its end of this pipe closes. */
function dieWithLauncher(fd: number): void {
  delete process.env.WAYMARK_LIFELINE;
  const { Socket } = process.getBuiltinModule('node:net');
  const die = (): void => void process.kill(process.pid, 'SIGKILL');
  new Socket({ fd }).on('close', die).on('error', die).resume().unref();
}

launch().catch((error: Error) => {
  process.stderr.write(`error: ${error.message}\n`);
  process.exit(1);
});
