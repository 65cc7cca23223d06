import { resolve } from 'node:path';
import type { Parts } from '../../compose.ts';
import type { Contract } from '../../core/contract.ts';
import { InputError } from '../../core/errors.ts';
import type { Entry, Place, Setup } from '../../core/events.ts';
import type { Result } from '../../core/result.ts';
import type { State } from '../../core/state.ts';
import { Log } from '../../runtime/log.ts';
import type { Config } from '../../settings/config-file.ts';
import { contractOf, setupOf } from '../../settings/contract.ts';
import type { StartOptions } from '../../settings/options.ts';
import { placeOf } from '../../settings/places.ts';
import { readTaskFile } from '../../settings/read.ts';
import type { Caller } from '../caller.ts';
import { goOn } from '../go-on.ts';
import { configFor, requireNoSecret, withParts } from '../prepare.ts';
import type { ResumeOptions } from '../resume.ts';
import { findRun, withStore } from '../runs.ts';
import { type OpeningOptions, startRun } from '../start.ts';
import type { Words } from './types.ts';

export type Revision = (contract: Contract) => Contract;

/** What the next step would be taken under. */
export interface Terms {
  readonly place: Place;
  readonly config: Config;
  readonly setup: ReturnType<typeof setupOf>;
  readonly contract: Contract;
}

/** The run behind a conversation, and what is to go with its next message. */
export class Thread {
  /** Both are absent until the first message. */
  run: string | undefined;
  state: State | undefined;
  /** As of the last reply. */
  window: number | undefined;
  /** Flags and choices that the journal doesn't hold yet. */
  options: OpeningOptions;
  /** The output of the person's own commands. */
  attached: string[];
  /** The person's messages since the context was opened, or a fresh one was offered. */
  recent: string[] = [];

  constructor({ material, ...options }: StartOptions) {
    this.options = { ...options, task: undefined, cwd: undefined };
    this.attached = material ? [material] : [];
  }

  /** Reads a run from the store, and gives its entries. */
  load(name: string, caller: Caller): Promise<Entry[]> {
    return withStore(caller, async (store) => {
      const { run } = await findRun(name, store, caller);
      const past = [...(await store.entries(run))];
      this.run = run;
      this.state = new Log(past).state;
      for (const { event } of past) if (event.type === 'model.replied') this.window = event.window;
      return past;
    });
  }

  requireRun(): string {
    if (this.run) return this.run;
    throw new InputError('This conversation has not begun yet. Send a message first.');
  }

  /** `defaults` count until there is a run. */
  setup(defaults: Partial<Setup>): Terms['setup'] {
    return setupOf(this.state?.setup ?? defaults, this.options);
  }

  async terms({ env, cwd }: Caller): Promise<Terms> {
    const { state, options } = this;
    const place = state?.place ?? placeOf(cwd);
    const { config, allChecks } = await configFor(place, this.setup({}).trust, { env, cwd });
    const known = { place, config, setup: this.setup(config) };
    if (state) return { ...known, contract: state.contract };
    const file = options.taskFile && (await readTaskFile(resolve(cwd, options.taskFile), cwd));
    const written = contractOf(file || { result: '' }, { ...config, checks: allChecks }, options);
    return { ...known, contract: options.revise?.(written) ?? written };
  }

  /** Lends the plugins and a shell of its own to work that needs no model, and so no key. */
  async withParts<Value>(
    caller: Caller,
    work: (parts: Parts, terms: Terms) => Promise<Value>,
  ): Promise<Value> {
    const terms = await this.terms(caller);
    const setup = { ...terms.setup, model: '' };
    const plan = { ...terms, run: this.run ?? 'unsent', setup, withoutModel: true };
    return withParts(plan, { env: caller.env, cwd: caller.cwd }, (parts) => work(parts, terms));
  }

  hear({ event }: Entry, state: State): void {
    this.state = state;
    if (event.type === 'run.opened' || event.type === 'run.resumed') this.options = {};
    if (event.type === 'model.replied') this.window = event.window;
    if (event.type === 'context.opened' && event.seed.length > 0) this.recent = [];
    if (event.type !== 'user.said') return;
    this.attached = [];
    this.recent.push(event.text);
  }

  say(words: Words, caller: Caller, compact = false): Promise<Result> {
    const material = [words.material, ...this.attached].filter(Boolean).join('\n\n');
    const said = { material, images: words.images?.length ? words.images : undefined };
    if (!this.run) return startRun({ ...this.options, ...said, task: words.text }, caller);
    const { text, answers: wait } = words;
    if (wait !== undefined && wait === this.state?.wait?.wait.id) {
      // Only a message can carry attachments.
      const message = material || said.images ? text : undefined;
      return this.resume({ ...said, answer: text, wait, message, compact }, caller);
    }
    return this.resume({ ...said, message: text, overtakes: true, compact }, caller);
  }

  resume(news: ResumeOptions, caller: Caller): Promise<Result> {
    return goOn(this.requireRun(), { ...this.options, ...news }, caller);
  }

  /** Takes no step. Before the first message, the revision waits for the run. */
  async amend(revise: Revision, caller: Caller): Promise<void> {
    if (this.run) {
      await this.resume({ revise, stay: true }, caller);
      // The contract's flags are in the journal now, and must not bring back what is dropped later.
      this.options = this.setup({});
      return;
    }
    const earlier = this.options.revise;
    await this.withParts(caller, async (parts, { contract }) =>
      requireNoSecret(revise(contract), parts),
    );
    this.options = {
      ...this.options,
      revise: (contract) => revise(earlier?.(contract) ?? contract),
    };
  }
}
