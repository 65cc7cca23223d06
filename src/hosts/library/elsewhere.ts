/** On a Node that is too old, the run happens in a child process on a newer one. */

import { fork } from 'node:child_process';
import { join } from 'node:path';
import type { Result } from '../../core/result.ts';
import { findNode } from '../launcher/private-node.ts';
import type { RunEvent, RunOptions } from './options.ts';

export type Report =
  | { readonly event: RunEvent }
  | { readonly result: Result }
  | { readonly error: { readonly name: string; readonly message: string } };

export function runElsewhere(options: RunOptions): Promise<Result> {
  const { signal, onEvent, ...plain } = options;
  return new Promise((resolve, reject) => {
    const child = fork(join(import.meta.dirname, 'child.cjs'), {
      execPath: findNode(plain.env ?? process.env),
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const cancel = (): void => void child.send('cancel', () => undefined);
    child.send(plain);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);

    child.on('message', (report: Report) => {
      if ('event' in report) onEvent?.(report.event);
      else if ('result' in report) resolve(report.result);
      else reject(Object.assign(new Error(report.error.message), { name: report.error.name }));
    });
    child.on('error', reject).on('close', (code) => {
      signal?.removeEventListener('abort', cancel);
      reject(new Error(`Waymark's process ended early, with the code ${code}.`));
    });
  });
}
