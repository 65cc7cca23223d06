import type { Contract } from '../../core/contract.ts';
import type { Entry, Setup } from '../../core/events.ts';
import type { Result } from '../../core/result.ts';
import type { State } from '../../core/state.ts';
import { Log } from '../../runtime/log.ts';
import { setupOf } from '../../settings/contract.ts';
import type { StartOptions } from '../../settings/options.ts';
import type { Caller } from '../caller.ts';
import { type ResumeOptions, resumeRun } from '../resume.ts';
import { findRun, withStore } from '../runs.ts';
import { type OpeningOptions, startRun } from '../start.ts';
import type { Words } from './types.ts';

export type Revision = (contract: Contract) => Contract;

/** The run behind a conversation, and what is to go with its next message. */
export class Thread {
  /** Both are absent until the first message. */
  run: string | undefined;
  state: State | undefined;
  /** Flags and choices that the journal doesn't hold yet. */
  options: OpeningOptions;
  /** The output of the person's own commands. */
  attached: string[];

  constructor({ material, ...options }: StartOptions) {
    this.options = { ...options, task: undefined };
    this.attached = material ? [material] : [];
  }

  /** Reads an earlier run, and gives its entries. */
  load(name: string, caller: Caller): Promise<Entry[]> {
    return withStore(caller, async (store) => {
      const { run } = await findRun(name, store, caller);
      const past = [...(await store.entries(run))];
      this.run = run;
      this.state = new Log(past).state;
      return past;
    });
  }

  /** The set-up of the next step. `defaults` count until there is a run. */
  setup(defaults: Partial<Setup>): ReturnType<typeof setupOf> {
    return setupOf(this.state?.setup ?? defaults, this.options);
  }

  hear({ event }: Entry, state: State): void {
    this.state = state;
    if (event.type === 'run.opened' || event.type === 'run.resumed') this.options = {};
    if (event.type === 'user.said') this.attached = [];
  }

  say(words: Words, caller: Caller, compact = false): Promise<Result> {
    const material = [...this.attached, words.material].filter(Boolean).join('\n\n');
    const said = { material, images: words.images?.length ? words.images : undefined };
    if (!this.run) return startRun({ ...this.options, ...said, task: words.text }, caller);
    return this.resume({ ...said, message: words.text, overtakes: true, compact }, caller);
  }

  resume(news: ResumeOptions, caller: Caller): Promise<Result> {
    return resumeRun(this.run ?? '', { ...this.options, ...news }, caller);
  }
}
