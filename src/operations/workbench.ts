/** Tools and checks with no model: a run that has every guard and the sandbox, and no journal. */

import { rmSync } from 'node:fs';
import { outputsFolder, type Parts } from '../compose.ts';
import { type CallResult, JOURNAL_FORMAT } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import { clear } from '../runtime/guard.ts';
import { hostFor } from '../runtime/host.ts';
import { Log } from '../runtime/log.ts';
import { makeReady } from '../runtime/ready.ts';
import { recheck, verdictOn } from '../runtime/recheck.ts';
import { Run } from '../runtime/run.ts';
import type { Tool } from '../runtime/tool.ts';
import { Waiting } from '../runtime/waiting.ts';
import { contractOf, setupOf } from '../settings/contract.ts';
import type { TaskOptions } from '../settings/options.ts';
import { placeOf, waymarkHome } from '../settings/places.ts';
import { type Caller, personOf } from './caller.ts';
import { configFor, requireNoSecret, withParts } from './prepare.ts';
import { newRunId } from './run-id.ts';
import { UNRECORDED } from './verify.ts';

/** Tokens. No model's window is there to cut a result for. */
const WINDOW = 1_000_000;

export interface BenchOptions extends TaskOptions {
  /** Beside those that the project has. */
  readonly tools?: readonly Tool[];
  /** Whether a person has said yes to this question. If not, the work throws `Waiting`. */
  readonly isApproved?: (question: string) => boolean;
}

export class Workbench {
  readonly run: Run;
  readonly #approverOf: (question: string) => string | undefined;
  #calls = 0;

  constructor(run: Run, approverOf: (question: string) => string | undefined) {
    this.run = run;
    this.#approverOf = approverOf;
  }

  call(tool: string, input: JsonObject): Promise<CallResult> {
    const id = `call-${++this.#calls}`;
    return this.#withApprovals(() => this.run.invoke(id, tool, input));
  }

  /** Has the guards rule on a call, and doesn't make it. Throws a `ToolError` for their no. */
  async permit(tool: string, input: JsonObject): Promise<void> {
    const written = { id: `call-${++this.#calls}`, name: tool, arguments: JSON.stringify(input) };
    const ready = await makeReady({ type: 'call', cut: false, ...written }, this.run);
    await this.#withApprovals(() => clear(ready, this.run));
  }

  /** Runs the checks that it was opened with. */
  async verify(): Promise<ReturnType<typeof verdictOn>> {
    await this.run.tracker.refresh();
    const { evidence, objection } = await recheck(this.run, []);
    return verdictOn(evidence, objection);
  }

  async #withApprovals<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Waiting) || error.question.kind !== 'approval') throw error;
      const by = this.#approverOf(error.question.text);
      if (by === undefined) throw error;
      await this.run.append(error.eventFor(this.run.id));
      const wait = this.run.state.wait?.wait.id ?? '';
      await this.run.append({ type: 'wait.answered', wait, answer: { approved: true, by } });
      return this.#withApprovals(work);
    }
  }
}

export async function withWorkbench<Value>(
  options: BenchOptions,
  caller: Caller,
  work: (bench: Workbench) => Promise<Value>,
): Promise<Value> {
  const [id, place] = [newRunId(), placeOf(caller.cwd)];
  const { config } = await configFor(place, options.trust ?? false, caller);
  const contract = contractOf({ result: 'Work with no model.' }, config, options);
  const setup = { ...setupOf(config, options), model: 'none' };

  const open = async (parts: Parts): Promise<Value> => {
    requireNoSecret(contract, parts);
    await parts.kernel.load('workbench', (scope) => {
      for (const tool of options.tools ?? []) hostFor(scope).tool(tool);
    });
    const run = new Run(id, new Log(), { ...parts, window: WINDOW, journal: UNRECORDED }, caller);
    if (caller.signal) run.signal = caller.signal;
    const opening = { format: JOURNAL_FORMAT, place, setup, contract, baseline: false };
    await run.append({ type: 'run.opened', ...opening });
    run.shell.confine(run.boundaries);
    const approverOf = (question: string): string | undefined =>
      options.isApproved?.(question) ? personOf(caller) : undefined;
    return work(new Workbench(run, approverOf));
  };
  try {
    return await withParts(
      { run: id, place, setup, contract, config, withoutModel: true },
      caller,
      open,
    );
  } finally {
    rmSync(outputsFolder(waymarkHome(caller.env), id), { recursive: true, force: true });
  }
}
