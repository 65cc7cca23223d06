/** A run's side of its children: whose turn it is, what they spend, and whom they ask. */

import { type Child, childId, type Enrolled, isAtRest } from '../core/children.ts';
import { runsCode } from '../core/contract.ts';
import { InputError } from '../core/errors.ts';
import type { Answer, Entry } from '../core/events.ts';
import { limitReached } from '../core/limits.ts';
import { type Result, resultOf, stepsOf } from '../core/result.ts';
import type { State } from '../core/state.ts';
import { Log } from './log.ts';
import type { Order } from './order.ts';
import type { Run } from './run.ts';
import { BEFORE_WRITE } from './slots.ts';
import { Turns } from './turns.ts';

/** A request may cost this many times as much as the last ones, such as after reading a long file. */
const COST_MARGIN = 4;

/** One stretch of a child's work, from where it stands to its next rest. */
export interface Errand {
  readonly run: string;
  readonly order: Order;
  /** To what it waits for. */
  readonly answer?: Answer;
  readonly onState: (state: State) => void;
  /** Why it may not have so many requests under way, its own children's included, if so. */
  readonly permit: (requests?: number) => Promise<string | undefined>;
}

/** Opens and drives child runs. */
export interface Nursery {
  entries(run: string): Promise<Iterable<Entry>>;
  advance(errand: Errand, parent: Run): Promise<Result>;
}

export async function crewOf(run: Run): Promise<Crew> {
  if (!run.ports.nursery) throw new Error('No child run may be started here.');
  return new Crew(run, await run.ports.nursery());
}

export class Crew {
  readonly #run: Run;
  readonly #nursery: Nursery;
  readonly #turns = new Turns();
  /** Each child's requests that are under way, so that together they can't pass a limit. */
  readonly #asking = new Map<string, number>();
  #lull = Promise.withResolvers<void>();
  #enrolling: Promise<unknown> = Promise.resolve();

  constructor(run: Run, nursery: Nursery) {
    this.#run = run;
    this.#nursery = nursery;
  }

  async delegate(order: Order): Promise<Result> {
    const isReader = order.readOnly || this.#run.charter.readOnly;
    const runsChecks = order.evidence?.some(runsCode) ?? false;
    const writes = !isReader && !order.place;
    const work = (): Promise<Result> => this.#seeThrough(order, writes);
    return writes || runsChecks ? this.#turns.write(work) : this.#turns.read(work);
  }

  async #seeThrough(order: Order, writes: boolean): Promise<Result> {
    for (;;) {
      this.#run.signal.throwIfAborted();
      const child = this.#run.state.children.get(order.key);
      const log = child && new Log(await this.#nursery.entries(child.run));
      const hasBegun = child && log && log.length > 0;
      if (hasBegun && hasEnded(child, log.state)) return this.#rest(order, child.run, log.state);

      const answer = hasBegun ? this.#answerFor(child, log) : undefined;
      await this.#send(order, writes, answer);
    }
  }

  /** A child's question becomes the parent's, and so reaches the user. */
  #answerFor({ run, label }: Child, { state, length }: Log): Answer | undefined {
    if (!state.wait || state.outcome) return undefined;
    const { id: _id, text, ...wait } = state.wait.wait;
    const key = `child ${run} ${length} ${state.wait.key}`;
    return this.#run.ask({ ...wait, key, text: `${label}: ${text}` });
  }

  async #send(order: Order, writes: boolean, answer?: Answer): Promise<void> {
    const parent = this.#run;
    if (writes) {
      await parent.tracker.refresh();
      const call = { touches: [], approved: false };
      for (const hook of parent.slots.get(BEFORE_WRITE)) await hook(parent, call);
    }
    const run = await this.#enrol(order, writes);
    let reported: Promise<void> = Promise.resolve();
    const errand: Errand = {
      run,
      order,
      answer,
      onState: (state) => {
        reported = reported.then(() => this.#report(order, state));
        // A failed append fails every later one too, so it is not lost.
        reported.catch(() => undefined);
      },
      permit: (requests = 1) => reported.then(() => this.#permit(order.key, requests)),
    };
    try {
      const { status } = await this.#nursery.advance(errand, parent);
      await reported;
      if (writes) await parent.tracker.catchUp();
      if (status !== 'waiting') await this.#rested(order, status);
    } catch (error) {
      // It could not even open, such as for want of a key to its model.
      if (error instanceof InputError) await this.#rested(order, 'failed');
      throw error;
    } finally {
      this.#lower(order.key, 0);
    }
  }

  /** One at a time, since a child's id follows from how many there are. */
  #enrol({ key, label }: Order, writes: boolean): Promise<string> {
    const parent = this.#run;
    const enrolled = this.#enrolling.then(async () => {
      const { children } = parent.state;
      const run = children.get(key)?.run ?? childId(parent.id, children);
      await parent.append({ type: 'child.started', key, run, label, writes });
      return run;
    });
    this.#enrolling = enrolled;
    return enrolled;
  }

  async #report({ key }: Order, state: State): Promise<void> {
    const known = this.#run.state.children.get(key);
    const { usage } = state;
    const steps = stepsOf(state);
    const isKnown = known?.steps === steps && known.usage.input === usage.input;
    if (isKnown) return;
    await this.#run.append({ type: 'child.spent', key, steps, usage });
    const answered = steps - (known?.steps ?? 0);
    this.#lower(key, Math.max(0, (this.#asking.get(key) ?? 0) - answered));
  }

  #lower(key: string, requests: number): void {
    this.#asking.set(key, requests);
    this.#lull.resolve();
    this.#lull = Promise.withResolvers();
  }

  /** Whether one more request, with the other children's, might pass the cost limit. */
  #isCrowded(key: string): boolean {
    const { spent, contract, recentCosts } = this.#run.state;
    const others = this.#underWay() - (this.#asking.get(key) ?? 0);
    const forecast = COST_MARGIN * Math.max(0, ...recentCosts);
    return others > 0 && spent.cost + (others + 1) * forecast > contract.stop.cost;
  }

  #underWay(): number {
    return this.#asking.values().reduce((sum, one) => sum + one, 0);
  }

  async #permit(key: string, requests: number): Promise<string | undefined> {
    // One that waits counts for nothing, so that no two wait for each other.
    if (this.#isCrowded(key)) this.#lower(key, 0);
    while (this.#isCrowded(key)) await this.#lull.promise;
    const { state, ports } = this.#run;
    this.#asking.set(key, requests - 1);
    const underWay = this.#underWay();
    const spent = { ...state.spent, steps: state.spent.steps + underWay };
    const reason = limitReached({ ...state, spent });
    if (reason !== undefined) return reason;
    this.#asking.set(key, requests);
    return ports.permit?.(underWay + 1);
  }

  /** Also makes up for what a crash kept the parent from recording. */
  async #rest(order: Order, run: string, state: State): Promise<Result> {
    const result = resultOf(run, state);
    await this.#report(order, state);
    const child = this.#run.state.children.get(order.key);
    if (child && !isAtRest(child)) await this.#rested(order, result.status);
    return result;
  }

  async #rested({ key }: Order, status: Result['status']): Promise<void> {
    const child = this.#run.state.children.get(key);
    if (!child) return;
    const { run, label, steps, usage } = child;
    await this.#run.append({ type: 'child.rested', key, run, label, steps, usage, status });
  }
}

function hasEnded(child: Enrolled, { outcome }: State): boolean {
  return isAtRest(child) || outcome?.status === 'verified' || outcome?.status === 'answered';
}
