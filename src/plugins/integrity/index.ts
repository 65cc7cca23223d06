import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Layout, Plugin } from '../../api.ts';

/** When the run first could have changed a file, in milliseconds since 1970. */
const SINCE = 'integrity.since';

/** Finds out whether the checks pass only because the run changed them. See docs/cheating.md. */
export const integrity =
  ({ layout }: { layout: Layout }): Plugin =>
  async (host) => {
    const copies = join(layout.home, 'copies');
    if (existsSync(copies)) await (await import('./scratch.ts')).sweep(copies);

    host.beforeWrite(async (run, call) => {
      const hasChecks = run.contract.onChange.length > 0 || run.dueChecks().length > 0;
      if (call && hasChecks && run.recall(SINCE) === undefined) await run.record(SINCE, Date.now());
    });

    host.audit(async (run) => {
      const since = run.recall(SINCE);
      if (run.dueChecks().length === 0) return undefined;
      if (since === undefined && (await run.changes()).length === 0) return undefined;
      const { audit } = await import('./audit.ts');
      return audit(run, { layout, copies }, typeof since === 'number' ? since : Infinity);
    });
  };
