/** Opens and drives child runs, each with parts and a journal of its own. */

import type { Blueprint, Parts } from '../compose.ts';
import { outputsFolder } from '../compose.ts';
import { withGrant } from '../core/boundaries.ts';
import { DEFAULT_LIMITS } from '../core/contract.ts';
import { canonical } from '../core/digest.ts';
import { type Entry, type Event, JOURNAL_FORMAT } from '../core/events.ts';
import { gistOf } from '../core/gist.ts';
import type { Store } from '../core/ports.ts';
import type { Result } from '../core/result.ts';
import { defused, fromWaymark } from '../core/wording.ts';
import type { Errand, Nursery } from '../runtime/crew.ts';
import { drive } from '../runtime/drive.ts';
import { Log } from '../runtime/log.ts';
import { charterFor, contractFor } from '../runtime/order.ts';
import { type Observer, Run } from '../runtime/run.ts';
import type { Config } from '../settings/config-file.ts';
import { setupOf } from '../settings/contract.ts';
import { waymarkHome } from '../settings/places.ts';
import { activitiesOf } from './activity.ts';
import type { Caller } from './caller.ts';
import { deniedIn, inheritedWords } from './inheritance.ts';
import { attach } from './material.ts';
import { openingNote } from './opening.ts';
import { requirePrice, withParts } from './prepare.ts';

type Plan = Omit<Blueprint, 'surroundings' | 'notice'>;

export class ChildRuns implements Nursery {
  readonly #store: Store;
  readonly #config: Config;
  readonly #caller: Caller;

  constructor(store: Store, config: Config, { env, cwd, mcpServers }: Caller) {
    this.#store = store;
    this.#config = config;
    this.#caller = { env, cwd, mcpServers };
  }

  async entries(run: string): Promise<Iterable<Entry>> {
    return this.#store.entries(run);
  }

  async advance(errand: Errand, parent: Run): Promise<Result> {
    const journal = await this.#store.hold(errand.run);
    try {
      const log = new Log(await this.entries(errand.run));
      const plan = this.#planFor(errand, log, parent);
      const observer = observerFor(errand, parent);
      return await withParts(plan, { ...this.#caller, ...observer }, async (parts) => {
        if (plan.contract.stop.cost !== DEFAULT_LIMITS.cost && !plan.lent)
          requirePrice(parts, plan.setup.model);
        const ports = { ...parts, journal, permit: errand.permit, nursery: async () => this };
        const run = new Run(errand.run, log, ports, observer);
        const events =
          log.length === 0 ? await this.#opening(errand, plan, parts) : resuming(errand, plan, log);
        await run.append(...events, ...inheritedWords(parent.state, errand.order, log));
        return drive(run, parent.signal);
      });
    } finally {
      await journal.release();
    }
  }

  /** The set-up and the contract follow the parent's, so what the user changes reaches a child. */
  #planFor({ run, order }: Errand, log: Log, parent: Run): Plan {
    const model = order.model ?? parent.setup.model;
    const own = log.length > 0 ? log.state : undefined;
    const ordered = contractFor(order, { ...parent.contract, boundaries: parent.boundaries });
    const { ports } = parent;
    const isSameModel = model === parent.setup.model;
    return {
      run,
      place: order.place ?? parent.state.place,
      setup: { ...setupOf(parent.setup, { model }), model },
      contract: own ? keeping(own.contract, ordered) : ordered,
      charter: own?.charter ?? {
        ...charterFor(order, parent.id, parent.charter),
        denied: deniedIn(parent.state),
      },
      config: this.#config,
      lent: isSameModel ? { model: ports.model, window: parent.window } : undefined,
    };
  }

  async #opening({ run, order }: Errand, plan: Plan, parts: Parts): Promise<Event[]> {
    const { place, setup, contract, charter } = plan;
    const outputs = outputsFolder(waymarkHome(this.#caller.env), run);
    const baseline = order.baseline ?? false;
    return [
      { type: 'run.opened', format: JOURNAL_FORMAT, place, setup, contract, baseline, charter },
      {
        type: 'user.said',
        text: defused(order.task),
        material: attach(order.material, parts, outputs),
      },
      await openingNote(contract, place, parts),
      // A model may have written the task, so no `/name` or `@file` in it is acted on.
      { type: 'words.read' },
      ...(order.handOver ? [{ type: 'turn.handed', ...order.handOver } as const] : []),
    ];
  }
}

/** What the child has gained itself stays: evidence, and the hosts that a person opened to it. */
function keeping(own: Plan['contract'], ordered: Plan['contract']): Plan['contract'] {
  return withGrant({ ...ordered, result: own.result, evidence: own.evidence }, own.boundaries);
}

function resuming({ answer }: Errand, { setup, contract }: Plan, { state }: Log): Event[] {
  const events: Event[] = [];
  if (answer && state.wait)
    events.push({ type: 'wait.answered', wait: state.wait.wait.id, answer });
  events.push({ type: 'run.resumed', setup, regrant: state.outcome?.status === 'stopped' });
  if (canonical(contract) !== canonical(state.contract))
    events.push({ type: 'contract.amended', contract, by: 'the parent run' });

  const added = contract.constraints.filter((one) => !state.contract.constraints.includes(one));
  const remarks = [
    ...added.map((constraint) => `The user has added a constraint: ${constraint}`),
    ...(answer?.approved && answer.text ? [`The user approved, and added: ${answer.text}`] : []),
  ];
  if (remarks.length > 0)
    events.push({ type: 'note.added', topic: 'remark', text: fromWaymark(remarks.join('\n')) });
  return events;
}

/** What a child does is shown in passing. Its streamed words are not the parent's, and are not. */
function observerFor({ run, order: { label }, onState }: Errand, parent: Run): Observer {
  return {
    onEntry(entry, state) {
      onState(state);
      for (const activity of activitiesOf(entry)) {
        if (activity.type !== 'call') continue;
        const text = `${activity.tool} ${gistOf(activity.input)}`;
        parent.show({ type: 'child', run, label, text });
      }
    },
    onProgress(progress) {
      if (progress.type === 'retry')
        parent.show({ type: 'notice', text: `${label}: ${progress.reason}` });
      else if (progress.type !== 'text' && progress.type !== 'reasoning') parent.show(progress);
    },
  };
}
