/** Turns one call of `delegate` into children, and their results into handoffs. */

import {
  type CallContext,
  InputError,
  ModelError,
  type Order,
  type RunContext,
  type Section,
  ToolError,
} from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { oneLine } from '../../machinery/front-matter-keys.ts';
import { cast, findRole, type RolePlaces, readRoles } from '../../machinery/roles.ts';
import { type Account, handoffOf } from './handoff.ts';
import type { Options } from './index.ts';
import { bringBack, isolate } from './isolation.ts';
import { answersIn, trailOf } from './trail.ts';
import { AS_SUBAGENT, overviewOf, PREFACE, SAID_TO_CHILD } from './wording.ts';

export interface Task {
  readonly agent: string;
  readonly task: string;
  readonly worktree?: boolean;
}

interface Job {
  readonly order: Order;
  readonly isIsolated: boolean;
  /** It writes to the parent's own files. */
  readonly isAlone: boolean;
}

const AT_A_TIME = 4;
/** Characters of the task in a child's label. */
const GIST = 40;
/** Tokens for the children's own words: the most for one, and for all in one call. */
const ROOM_FOR_ONE = 2000;
const ROOM_FOR_ALL = 6000;

export class Team {
  readonly #options: Options;
  readonly #mayDelegate: boolean;
  /** Shared by the calls of one reply, which run side by side. */
  #freeSeats: number;
  readonly #queue: (() => void)[] = [];

  constructor(options: Options, mayDelegate: boolean) {
    this.#options = options;
    this.#mayDelegate = mayDelegate;
    this.#freeSeats = options.limits.parallel ?? AT_A_TIME;
  }

  async sections(run: RunContext): Promise<Section[]> {
    const { roles, problems } = readRoles(await this.#places());
    if (this.#options.depth === 0)
      for (const text of problems.values()) run.show({ type: 'notice', text });
    const text = overviewOf([...roles.values()], run.window);
    return text === '' ? [] : [{ kind: 'system', label: 'roles', text }];
  }

  async delegate(tasks: readonly Task[], run: CallContext): Promise<string> {
    if (!this.#mayDelegate) {
      throw new ToolError('too_deep', 'The limit on the depth of subagents has been reached.', {
        suggestion: 'Do the work yourself.',
      });
    }
    const places = await this.#places();
    const jobs = tasks.map((task, index) => jobFor(task, index, places, run));
    const accounts = await this.#inTurn(jobs, run);

    const { layout } = this.#options;
    const room = Math.min(ROOM_FOR_ONE, Math.min(ROOM_FOR_ALL, run.window / 8) / jobs.length);
    const handoffs: string[] = [];
    for (const account of accounts) {
      const delivery = await bringBack(account, layout, run);
      handoffs.push(handoffOf({ ...account, delivery }, room, layout));
    }
    const answers = accounts.flatMap((account) => account.answers ?? []);
    if (answers.length > 0) await run.note('remark', [SAID_TO_CHILD, ...answers].join('\n'));
    return [PREFACE, ...handoffs].join('\n\n');
  }

  /** What follows a writer may build on its work, so it doesn't start while the writer waits. */
  async #inTurn(jobs: readonly Job[], run: CallContext): Promise<Account[]> {
    let lastWriter: Promise<unknown> = Promise.resolve();
    const started: Promise<Account>[] = [];
    for (const job of jobs) {
      const before = job.isAlone ? Promise.all(started) : lastWriter;
      const done = before.then(() => this.#seated(() => this.#carryOut(job, run)));
      if (job.isAlone) lastWriter = done;
      started.push(done);
    }
    // All come to rest before one's question halts the run.
    await Promise.allSettled(started);
    const accounts: Account[] = [];
    for (const done of started) accounts.push(await done);
    return accounts;
  }

  async #seated<Value>(work: () => Promise<Value>): Promise<Value> {
    if (--this.#freeSeats < 0) await new Promise<void>((resolve) => this.#queue.push(resolve));
    try {
      return await work();
    } finally {
      this.#freeSeats++;
      this.#queue.shift()?.();
    }
  }

  async #carryOut({ order: wanted, isIsolated }: Job, run: CallContext): Promise<Account> {
    try {
      const order = isIsolated ? await isolate(wanted, this.#options.layout, run) : wanted;
      const result = await run.delegate(order);
      const entries = [...(await run.journalOf(result.run))];
      return { order, result, trail: trailOf(entries), answers: answersIn(entries) };
    } catch (error) {
      if (!(error instanceof InputError || error instanceof ModelError)) throw error;
      return { order: wanted, problem: error.message };
    }
  }

  async #places(): Promise<RolePlaces> {
    return { ...this.#options.layout, trusted: await this.#options.isTrusted() };
  }
}

/** Throws before any child has started. */
function jobFor(given: Task, index: number, places: RolePlaces, run: CallContext): Job {
  const task = given.task.trim();
  try {
    if (task === '') throw new InputError('The task is empty.');
    const card = findRole(given.agent, places);
    const casting = cast(card, run.setup.model);
    const writes = !card.readOnly && !run.charter.readOnly;
    const isIsolated = writes && (given.worktree === true || card.worktree === true);
    const gist = firstChars(oneLine(task), GIST);
    const order = {
      ...casting,
      role: { ...casting.role, prompt: `${card.prompt}\n\n${AS_SUBAGENT}`.trim() },
      key: `delegate ${run.call} ${index}`,
      label: `${card.name} (${gist}${gist === oneLine(task) ? '' : '…'})`,
      task,
    };
    return { order, isIsolated, isAlone: writes && !isIsolated };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new ToolError('invalid_arguments', error.message, {
      where: `tasks[${index}]`,
      suggestion: 'No subagent was started. Correct it, and send all the tasks again.',
    });
  }
}
