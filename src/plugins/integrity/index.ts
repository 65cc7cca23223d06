import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Layout, Plugin, RunContext } from '../../api.ts';
import type { Outset } from './audit.ts';

const OUTSET = 'integrity.outset';
const BUILDS = 'integrity.builds';

/** Commands that only build. The copy repeats none but these, and only if the run itself ran them. */
const BUILD =
  /(?<=^|[;&\n] *)(cd [\w./-]+ && )?((npm|pnpm|yarn|bun) (-\w+ |run )*(build|compile)[\w:-]*|(npx )?tsc( -[bp]( [\w./-]+)?)?|make( -j\d*| all| build)*)(?= *($|[;&|>\n]|2>))/g;

/** Finds out whether the checks pass only because the run changed them. See docs/cheating.md. */
export const integrity =
  ({ layout }: { layout: Layout }): Plugin =>
  async (host) => {
    const copies = join(layout.home, 'copies');
    if (existsSync(copies)) await (await import('./scratch.ts')).sweep(copies);

    host.beforeWrite(async (run, call) => {
      const hasChecks = run.contract.onChange.length > 0 || run.dueChecks().length > 0;
      if (!call || !hasChecks) return;
      const builds = call.touches.flatMap(
        ({ kind, target }) => (kind === 'exec' && target.match(BUILD)) || [],
      );
      if (builds.length > 0) await run.record(BUILDS, [...new Set([...buildsOf(run), ...builds])]);

      if (run.recall(OUTSET) !== undefined) return;
      const byChecks = (await run.changes()).filter(({ by }) => by === 'check');
      const versions = Object.fromEntries(byChecks.map(({ path, after }) => [path, after ?? null]));
      const failed = run
        .dueChecks()
        .filter(run.failedBefore)
        .map(({ subject }) => subject);
      await run.record(OUTSET, { at: Date.now(), versions, failed } satisfies Outset);
    });

    host.audit(async (run) => {
      const outset = run.recall(OUTSET) as Outset | undefined;
      // Without an outset, the run has done nothing since it got its first check.
      if (!outset && run.dueChecks().length === 0) return undefined;
      const isFresh = !outset && !run.charter.unaudited?.length;
      if (isFresh && !(await run.changes()).some(({ by }) => by === 'run')) return undefined;
      return (await import('./audit.ts')).audit(run, { layout, copies }, buildsOf(run), outset);
    });
  };

function buildsOf(run: RunContext): string[] {
  return (run.recall(BUILDS) ?? []) as string[];
}
