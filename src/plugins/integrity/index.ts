import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Layout, Plugin } from '../../api.ts';
import type { Outset } from './audit.ts';

const OUTSET = 'integrity.outset';

/** Finds out whether the checks pass only because the run changed them. See docs/cheating.md. */
export const integrity =
  ({ layout }: { layout: Layout }): Plugin =>
  async (host) => {
    const copies = join(layout.home, 'copies');
    if (existsSync(copies)) await (await import('./scratch.ts')).sweep(copies);

    host.beforeWrite(async (run, call) => {
      const hasChecks = run.contract.onChange.length > 0 || run.dueChecks().length > 0;
      if (!call || !hasChecks || run.recall(OUTSET) !== undefined) return;
      const byChecks = (await run.changes()).filter(({ by }) => by === 'check');
      const versions = Object.fromEntries(byChecks.map(({ path, after }) => [path, after ?? null]));
      await run.record(OUTSET, { at: Date.now(), versions } satisfies Outset);
    });

    host.audit(async (run) => {
      const outset = run.recall(OUTSET) as Outset | undefined;
      if (run.dueChecks().length === 0) return undefined;
      // Without an outset, the run has done nothing since it got its first check.
      if (!outset && !(await run.changes()).some(({ by }) => by === 'run')) return undefined;
      return (await import('./audit.ts')).audit(run, { layout, copies }, outset);
    });
  };
