/**
 * Runs the model's code. After a wait or a crash it runs from its start again: its calls are
 * numbered, and the journal answers those that were made before.
 */

import { randomInt } from 'node:crypto';
import {
  type CallContext,
  type CallResult,
  count,
  type JsonObject,
  portableName,
  ToolError,
  type ToolOutput,
} from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { Engine } from './engine.ts';
import { LIMITS, type Origin, type Request, type Response, type Turn } from './protocol.ts';
import { keep, parsedIfJson, readBack } from './results.ts';
import { FAULTS, type Fault, placeIn, present } from './wording.ts';

const MOST_AT_ONCE = 8;

/** The model must hear of these, so they end the code and no `catch` sees them. */
const UNCATCHABLE = ['outcome_unknown', 'denied_by_user', 'replay_diverged'] as const;

export async function runProgram(
  code: string,
  context: CallContext,
  outputs: string,
): Promise<ToolOutput> {
  if (context.uncut) throw new ToolError(FAULTS.nested.type, FAULTS.nested.message, FAULTS.nested);
  const key = `code-mode ${context.call}`;
  if (!context.recall(key))
    await context.record(key, { seed: randomInt(2 ** 31), began: Date.now() });
  const chance = context.recall(key) as Omit<Origin, 'code'>;
  const engine = new Engine({ ...chance, code }, context.signal);
  try {
    return await new Program(code, context, outputs).follow(engine);
  } finally {
    await engine.close();
  }
}

class Program {
  readonly #code: string;
  readonly #context: CallContext;
  readonly #outputs: string;
  /** The calls that the code has asked for, and the results so far, in the same order. */
  readonly #requests: Request[] = [];
  readonly #results: CallResult[] = [];

  constructor(code: string, context: CallContext, outputs: string) {
    this.#code = code;
    this.#context = context;
    this.#outputs = outputs;
  }

  async follow(engine: Engine): Promise<ToolOutput> {
    const unheard: string[] = [];
    let turn = this.#accept(await engine.turn());
    // The list grows meanwhile. Calls that the code did not wait for are made too.
    for (const [index, request] of this.#requests.entries()) {
      if (index === this.#results.length) await this.#makeCalls();
      const result = this.#results[index] as CallResult;
      if (result.stop !== undefined) return { text: result.text, stop: result.stop };
      if (result.error && turn.returned !== undefined) unheard.push(result.text);
      turn = this.#accept(await engine.turn(this.#responseTo(request, result)));
    }
    this.#requireCaughtUp();
    if (turn.returned === undefined) throw this.#failure(FAULTS.stalled);
    return present(this.#context.mask(turn.returned), unheard);
  }

  #accept(turn: Turn): Turn {
    const { requests, thrown, isLate } = turn;
    if (isLate || thrown) this.#requireCaughtUp();
    if (isLate) throw this.#failure(FAULTS.time, thrown?.stack);
    if (thrown) throw this.#failure(FAULTS.thrown(thrown.message), thrown.stack);
    for (const request of requests) {
      const fault = this.#faultOf(request);
      if (fault) throw this.#failure(fault, request.stack);
      this.#requests.push(request);
    }
    return turn;
  }

  /** A replay that ends early would hide from the model what the first run did beyond that. */
  #requireCaughtUp(): void {
    if (this.#context.hasInvoked(this.#idOf(this.#results.length)))
      throw this.#failure(FAULTS.short);
  }

  #idOf(index: number): string {
    return `${this.#context.call}/${index + 1}`;
  }

  #faultOf({ input }: Request): Fault | undefined {
    if (this.#requests.length >= LIMITS.calls) return FAULTS.calls;
    return input.length > LIMITS.input ? FAULTS.input : undefined;
  }

  /** Makes the leading reads together, or else the next call alone. */
  async #makeCalls(): Promise<void> {
    const made = this.#results.length;
    const due = this.#requests.slice(made, made + MOST_AT_ONCE);
    const end = due.findIndex(({ tool }) => !this.#isPlainRead(tool));
    const batch = end === -1 ? due : due.slice(0, Math.max(1, end));
    const calls = batch.map(({ tool, input }, offset) =>
      this.#context.invoke(
        this.#idOf(made + offset),
        tool,
        JSON.parse(input) as JsonObject,
        ({ text, value = parsedIfJson(text) }) => keep(value, this.#outputs, this.#context),
      ),
    );
    // A wait unwinds from here, past the code, once no call is under way.
    await Promise.allSettled(calls);
    this.#results.push(...(await Promise.all(calls)));
  }

  #isPlainRead(name: string): boolean {
    // It may stand for any tool.
    if (name === 'call_tool') return false;
    const tool = this.#context.tools().get(portableName(name));
    return tool?.permission === 'read-only' && tool.repeatable !== false && !tool.apart;
  }

  #responseTo({ tool, input, stack }: Request, { error, text, kept }: CallResult): Response {
    const fatal = UNCATCHABLE.find((type) => type === error);
    if (fatal) throw this.#failure(FAULTS.ended(fatal, `${tool} ${clip(input, 300)}`, text), stack);
    const response = error === undefined ? readBack(kept) : { error, text };
    if (!response) throw this.#failure(FAULTS.lost, stack);
    return response;
  }

  #failure({ type, message, suggestion }: Fault, stack = ''): ToolError {
    const place = placeIn(this.#code, stack);
    // QuickJS notes its place only now and then while it loops.
    const where = place && type === 'timeout' ? `at or after ${place}` : place;
    const done = this.#results.filter(({ error }) => error === undefined).length;
    const past = done > 0 ? `\nBefore that, ${count(done, 'call')} succeeded. None is undone.` : '';
    return new ToolError(type, message + past, { suggestion, where });
  }
}
