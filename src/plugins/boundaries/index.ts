import { allow, type Layout, type Plugin, type RunContext } from '../../api.ts';
import type { Warden } from './warden.ts';

export interface Options {
  readonly layout: Layout;
  /** Globs from the root, out of `deny: write(...)` rules. */
  readonly denied: readonly string[];
}

/** Refuses the writes that a run may not make, and puts back those that a command made anyway. */
export const boundaries =
  (options: Options): Plugin =>
  (host) => {
    let warden: Promise<Warden> | undefined;
    const wake = (run: RunContext): Promise<Warden> =>
      (warden ??= import('./warden.ts').then(({ Warden }) => new Warden(options, run)));

    let opened = Date.now();
    let baseline: [from: number, to: number] | undefined;
    let resumed: RunContext | undefined;
    host.listen(({ event, at }, run) => {
      if (event.type === 'run.opened') opened = at;
      if (event.type === 'baseline.taken') baseline = [opened, at];
      if (event.type === 'run.resumed') resumed = run;
    });
    /** Until a run writes, there is work only in what an earlier process left. */
    const ifNeeded = (): Promise<Warden> | undefined => (resumed ? wake(resumed) : warden);

    host.guard((attempt, run) =>
      attempt.kind === 'write' ? wake(run).then((one) => one.rule(attempt)) : allow(),
    );
    host.beforeWrite(async (run, call) => (await wake(run)).beforeWrite(call));
    host.afterWrite(async (_run, call) => (await ifNeeded())?.afterWrite(call));
    host.beforeAsk(async (run) => {
      if (baseline) await (await wake(run)).afterBaseline(...baseline);
      baseline = undefined;
      await (await ifNeeded())?.beforeAsk();
    });
    host.audit(async () => (await ifNeeded())?.audit());
    host.defer(async () => (await ifNeeded())?.finish());
  };
