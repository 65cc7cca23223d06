/** What Waymark offers a client, whatever the transport and the protocol's version. */

import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import manifest from '../../../package.json' with { type: 'json' };
import { canonical } from '../../core/digest.ts';
import { InputError, ToolError } from '../../core/errors.ts';
import type { CallResult } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import { failure } from '../../core/wording.ts';
import { activitiesOf } from '../../operations/activity.ts';
import type { Caller } from '../../operations/caller.ts';
import { findContracts } from '../../operations/tools.ts';
import { type BenchOptions, withWorkbench } from '../../operations/workbench.ts';
import type { Tool } from '../../runtime/tool.ts';
import { Turns } from '../../runtime/turns.ts';
import { Waiting } from '../../runtime/waiting.ts';
import type { StartOptions } from '../../settings/options.ts';
import { harmless, tell } from '../cli/output.ts';
import { lineFor } from '../cli/timeline.ts';
import { Approvals } from './approvals.ts';
import { skillTools } from './skills.ts';
import { runTask, TASK_TOOL } from './task.ts';

/** Milliseconds between signs of life, for a client that gives up on a silent call. */
const HEARTBEAT = 10_000;

export class Service {
  readonly #options: BenchOptions & { readonly tools: readonly Tool[] };
  readonly #approvals = new Approvals();
  readonly #told = new Set<string>();
  readonly #working = new Set<Promise<unknown>>();
  readonly #turns = new Turns();
  readonly #closing = new AbortController();
  readonly #caller: Caller = {
    env: process.env,
    cwd: process.cwd(),
    onProgress: (progress) => progress.type === 'notice' && this.#tellOnce(progress.text),
  };

  constructor(options: StartOptions) {
    const tools = [...skillTools(this.#caller, options.trust ?? false), TASK_TOOL];
    this.#options = { ...options, tools };
  }

  /** One for each connection, or each request. */
  readonly newServer = (): Server => {
    const info = { name: 'waymark', title: 'Waymark', version: manifest.version };
    const server = new Server(info, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', async () => ({
      tools: (await this.offered()).map(asListed),
    }));
    server.setRequestHandler('tools/call', async ({ params }, context) => {
      const input = (params.arguments ?? {}) as JsonObject;
      const call = canonical([params.name, input]);
      let approved: readonly string[] = [];
      try {
        approved = this.#approvals.take(call, context);
        return await this.#call(params.name, input, approved, context);
      } catch (error) {
        const mayAsk = error instanceof Waiting && error.question.kind === 'approval';
        if (mayAsk && canElicit(server, context))
          return this.#approvals.ask(call, approved, error.message);
        return asResult(failureOf(error, params.name));
      }
    });
    return server;
  };

  /** Read anew each time, so that an edit, or the end of trust, counts at once. */
  async offered(): Promise<Omit<Tool, 'run'>[]> {
    const { contracts, problems } = await findContracts(this.#options, this.#caller);
    for (const { message } of problems) this.#tellOnce(message);
    return [...contracts, ...this.#options.tools];
  }

  /** Cancels the calls under way, and waits until their processes have ended. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#working);
  }

  async #call(
    name: string,
    input: JsonObject,
    approved: readonly string[],
    context: ServerContext,
  ): Promise<CallToolResult> {
    // The workbench has `bash` and the like as well, which are not on offer.
    const tool = (await this.offered()).find((one) => one.name === name);
    if (!tool)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${name}".`);

    const report = reporterFor(context);
    const caller: Caller = {
      ...this.#caller,
      signal: AbortSignal.any([context.mcpReq.signal, this.#closing.signal]),
      onStarted: (run) => report(`Run ${run} has started.`),
      onEntry(entry) {
        const lines = activitiesOf(entry).flatMap((one) => lineFor(one, (_, text) => text) ?? []);
        for (const line of lines) report(line);
      },
    };
    const options = { ...this.#options, isApproved: (text: string) => approved.includes(text) };
    const perform = async (): Promise<CallToolResult> => {
      caller.signal?.throwIfAborted();
      if (tool === TASK_TOOL) return runTask(input, options, caller);
      return asResult(await withWorkbench(options, caller, (bench) => bench.call(name, input)));
    };
    // Calls share the folder, and one's writes must not pass for another's work.
    const work = tool.permission === 'read-only' ? perform() : this.#turns.write(perform);
    const heartbeat = setInterval(report, HEARTBEAT, 'Still working.');
    this.#working.add(work);
    return work.finally(() => {
      clearInterval(heartbeat);
      this.#working.delete(work);
    });
  }

  #tellOnce(text: string): void {
    if (!this.#told.has(text)) tell(harmless(text));
    this.#told.add(text);
  }
}

function asListed({ name, description, input, permission }: Omit<Tool, 'run'>): ListedTool {
  const annotations = {
    readOnlyHint: permission === 'read-only',
    // Only a reader is known to destroy nothing.
    destructiveHint: permission !== 'read-only',
  };
  return { name, description, inputSchema: input as ListedTool['inputSchema'], annotations };
}

function asResult({ text, error }: CallResult): CallToolResult {
  return { content: [{ type: 'text', text }], isError: error !== undefined };
}

function failureOf(error: unknown, where: string): CallResult {
  if (error instanceof ToolError)
    return failure(error.type, error.message, { ...error.advice, where });
  if (error instanceof InputError) {
    const suggestion = 'Mend the arguments if they are at fault. If not, tell the user.';
    return failure('bad_input', error.message, { where, suggestion });
  }
  if (!(error instanceof Waiting)) throw error;
  return failure('approval_needed', `A person must approve this:\n${error.message}`, {
    where,
    suggestion: "This client can't ask them. Tell the user to make the call in Waymark itself.",
  });
}

/** The old protocol says so once, and the new one with each request. */
function canElicit(server: Server, { mcpReq }: ServerContext): boolean {
  const envelope = (mcpReq.envelope ?? {}) as Record<string, ClientCapabilities | undefined>;
  const { elicitation } =
    envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities() ?? {};
  return elicitation !== undefined && (elicitation.form !== undefined || !elicitation.url);
}

function reporterFor({ mcpReq }: ServerContext): (message: string) => void {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // A client that has gone cancels the call, and needs no news of it.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}
