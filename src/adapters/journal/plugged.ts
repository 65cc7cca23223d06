/** A plugin's storage as the store of runs. It keeps texts, and all that they mean stays here. */

import { lineageOf } from '../../core/children.ts';
import { messageOf, StoreError } from '../../core/errors.ts';
import type { Entry } from '../../core/events.ts';
import type { PluginStorage } from '../../core/plugin-ports.ts';
import type { Journal, RunSummary, Store } from '../../core/ports.ts';
import { holdRun, isRunHeld, overtaken, requireKnownFormat } from './rules.ts';

/** Milliseconds that the plugin gets for each thing asked of it. */
const PATIENCE = 30_000;

export function pluggedStore(
  storage: PluginStorage & { readonly name: string },
  home: string,
  close: () => Promise<void>,
): Store {
  async function attempt<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => late.reject(new Error('No answer came in 30 s.')), PATIENCE);
    try {
      return await Promise.race([work(), late.promise]);
    } catch (error) {
      if (error instanceof StoreError) throw error;
      throw new StoreError(`The storage "${storage.name}" failed: ${messageOf(error)}`);
    } finally {
      clearTimeout(timer);
    }
  }

  const entries = (run: string): Promise<Entry[]> =>
    attempt(async () =>
      Array.from(await storage.entries(run), (text, seq) => {
        const entry = JSON.parse(text) as Entry;
        if (entry.seq !== seq) throw new Error(`Run ${run} lacks its entry ${seq}.`);
        requireKnownFormat(run, entry.event);
        return entry;
      }),
    );

  async function hold(run: string): Promise<Journal> {
    const release = holdRun(home, run);
    let summary: RunSummary | undefined;
    return {
      async append(added) {
        const at = added[0]?.seq;
        if (at === undefined) return;
        if (added.some(({ seq }, index) => seq !== at + index)) throw overtaken(run);
        const earlier = summary || at === 0 ? [] : await entries(run);
        let next = summary;
        for (const entry of [...earlier, ...added]) next = summaryAfter(next, run, entry);

        const texts = added.map((entry) => JSON.stringify(entry));
        await attempt(async () => {
          const stored: unknown = await storage.append(run, at, texts, JSON.stringify(next));
          if (stored === false) throw overtaken(run);
          if (stored !== true) throw new Error('Its "append" must give true or false.');
        });
        summary = next;
      },
      release: async () => release(),
    };
  }

  const list: Store['list'] = async ({ workspace, prefix = '', limit }) => {
    const all = await attempt(async () =>
      Array.from(await storage.summaries(), (text) => JSON.parse(text) as RunSummary),
    );
    return all
      .filter(({ run }) => run.startsWith(prefix) && (prefix.includes('-') || !run.includes('-')))
      .filter((one) => workspace === undefined || one.workspace === workspace)
      .sort((a, b) => b.started - a.started)
      .slice(0, limit)
      .map((one): RunSummary => {
        const children = all.filter(({ run }) => lineageOf(run).slice(0, -1).includes(one.run));
        const died = one.status === 'running' && !isRunHeld(home, one.run);
        return { ...children.reduce(spending, one), status: died ? 'cancelled' : one.status };
      });
  };

  return { hold, isHeld: async (run) => isRunHeld(home, run), entries, list, close };
}

function summaryAfter(
  before: RunSummary | undefined,
  run: string,
  { at, event }: Entry,
): RunSummary | undefined {
  if (event.type === 'run.opened') {
    const { place, contract, setup } = event;
    const about = { workspace: place.workspace, task: contract.result.slice(0, 500) };
    return { run, ...about, status: 'running', model: setup.model, steps: 0, cost: 0, started: at };
  }
  if (!before) return undefined;
  switch (event.type) {
    case 'run.resumed':
      return { ...before, status: 'running', model: event.setup.model };
    case 'model.replied':
      return spending(before, { steps: 1, cost: event.reply.usage.cost });
    case 'model.consulted':
      return spending(before, { steps: 0, cost: event.usage.cost });
    case 'wait.opened':
      return { ...before, status: 'waiting' };
    case 'run.closed':
      return { ...before, status: event.status };
    default:
      return before;
  }
}

function spending(before: RunSummary, spent: Pick<RunSummary, 'steps' | 'cost'>): RunSummary {
  const cost = before.cost === null || spent.cost === null ? null : before.cost + spent.cost;
  return { ...before, steps: before.steps + spent.steps, cost };
}
