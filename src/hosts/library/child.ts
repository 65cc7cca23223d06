/** The other end of elsewhere.ts. */

import type { Report } from './elsewhere.ts';
import { runHere } from './here.ts';
import type { RunOptions } from './options.ts';

const cancelling = new AbortController();

function report(message: Report, then: () => void = () => undefined): void {
  process.send?.(message, then);
}

async function serve(options: RunOptions): Promise<void> {
  const exit = (): void => process.exit(0);
  try {
    const onEvent: RunOptions['onEvent'] = (event) => report({ event });
    report({ result: await runHere({ ...options, signal: cancelling.signal, onEvent }) }, exit);
  } catch (error) {
    const { name, message } = error as Error;
    report({ error: { name, message } }, exit);
  }
}

// Ctrl-C reaches the whole process group, but what it means is for the host program to decide.
process.on('SIGINT', () => undefined);
process.on('disconnect', () => cancelling.abort());
process.on('message', (message: RunOptions | 'cancel') => {
  if (message === 'cancel') cancelling.abort();
  else void serve(message);
});
