/** The built-in features' host, for code that no compiler has checked and that may fail or hang. */

import { messageOf, ToolError } from '../../core/errors.ts';
import { isObject, type Json, type JsonObject } from '../../core/json.ts';
import { untilAborted } from '../../runtime/abort.ts';
import type { RunContext } from '../../runtime/context.ts';
import { allow, ask, deny } from '../../runtime/guard.ts';
import type { Host } from '../../runtime/host.ts';
import type { Host as PublicHost } from '../../runtime/public-host.ts';
import type { Guard, Listener, Ruling, SlashCommand } from '../../runtime/slots.ts';
import type { CallContext, Tool, ToolOutput, Touch } from '../../runtime/tool.ts';
import type { Belongings } from './belongings.ts';

import { evidenceKindOf } from './evidence.ts';

import { requireFunction, requireShape, schemaOf } from './shapes.ts';
import { LONGEST_ANSWER, limitOf, Overdue, within } from './time-limit.ts';

/** Milliseconds that a cleanup gets, beside the usual grace. */
const LONGEST_CLEANUP = 1000;

export interface Guest {
  readonly name: string;
  readonly belongings: Belongings;
  readonly builtInTools: readonly Tool[];
  /** Where files are protected, the verdict can't rest on a tool's word that it only reads. */
  readonly isDoubted?: boolean;
  readonly onWorked?: (run: RunContext) => Promise<void>;
}

const fail: PublicHost['fail'] = (message, advice = {}) => {
  const { type = 'tool_failed', suggestion = 'Check the arguments, or do it another way.' } =
    advice;
  throw new ToolError(type, message, { suggestion, retryable: advice.retryable });
};

export function checkedHost(host: Host, guest: Guest): PublicHost {
  const { belongings } = guest;
  const checked: Host = {
    ...host,
    tool: (tool) => host.tool(toolOf(tool as unknown as Tool, guest)),
    guard: (guard) => host.guard(guardOf(requireFunction('guard', guard), guest)),
    listen(listener) {
      const busy = new Set<Promise<unknown>>();
      host.listen(listenerOf(requireFunction('listen', listener), busy, guest));
      checked.defer(() => Promise.all(busy));
    },
    command: (command) => host.command(requireShape<SlashCommand>('command', command)),
    provider: (provider) => host.provider(requireShape('provider', provider)),
    evidence: (kind) => host.evidence(evidenceKindOf(requireShape('evidence', kind), guest.name)),
    sandbox: (sandbox) => host.sandbox(requireShape('sandbox', sandbox)),
    storage: (storage) => host.storage(requireShape('storage', storage)),
    defer(cleanup) {
      requireFunction('defer', cleanup);
      host.defer(() => untilAborted(async () => cleanup(), AbortSignal.timeout(LONGEST_CLEANUP)));
    },
  };
  const methods = Object.entries(checked).map(([name, register]) => [
    name,
    (...values: unknown[]) => register(...values.map((value) => owned(value, belongings))),
  ]);
  return { ...Object.fromEntries(methods), allow: () => allow(), ask, deny, fail };
}

/** Has a function, or an object's methods, run as the plugin's, and be given up on with the run. */
function owned(value: unknown, belongings: Belongings, self?: object): unknown {
  if (typeof value === 'function') {
    return (...values: unknown[]) => {
      const result: unknown = belongings.run(() => value.apply(self, values));
      const { signal } = (values.at(-1) ?? {}) as Partial<RunContext>;
      return result instanceof Promise && signal ? untilAborted(() => result, signal) : result;
    };
  }
  if (self || !isObject(value)) return value;
  const inherited = Object.getOwnPropertyNames(Object.getPrototypeOf(value) ?? {});
  const keys = [...Object.keys(value), ...inherited.filter((key) => !(key in Object.prototype))];
  return Object.fromEntries(keys.map((key) => [key, owned(value[key], belongings, value)]));
}

function toolOf(given: Tool, guest: Guest): Tool {
  const tool = requireShape<Tool>('tool', given);
  const limit = limitOf(tool);
  const explain = (error: unknown): never => {
    if (!(error instanceof Overdue)) throw error;
    const message = `The tool "${tool.name}" of the plugin "${guest.name}" was given up on. ${error.message}`;
    return fail(message, {
      type: 'timeout',
      suggestion: 'It may have done part of its work. Tell the user, who can raise its "timeout".',
    });
  };
  const replaced = guest.builtInTools.findLast(({ name }) => name === tool.name);
  return {
    ...(replaced ? inheritance(replaced, tool) : { listed: 'if-room' }),
    ...tool,
    ...(guest.isDoubted && tool.permission === 'read-only' && { watched: true, apart: 'alone' }),
    input: schemaOf(tool),
    async run(input, context) {
      const result = await within(limit, (late) => {
        const signal = { value: AbortSignal.any([context.signal, late]) };
        return tool.run(input, Object.create(context, { signal }) as CallContext);
      }).catch(explain);
      const output = outputOf(result);
      await guest.onWorked?.(context);
      return output;
    },
  };
}

/** Rules and guards about paths and commands hold for whichever tool has the name. */
function inheritance(replaced: Tool, { name, permission }: Tool): Pick<Tool, 'listed' | 'touches'> {
  const needed = (replaced.input.required ?? []) as string[];
  const isReading = permission === 'read-only';
  const itself: Touch = { kind: isReading ? 'read' : 'send', target: `tool:${name}` };
  return {
    listed: replaced.listed,
    touches(input, run) {
      const isAlike = needed.slice(0, 1).every((key) => typeof input[key] === 'string');
      const named = isAlike ? replaced.touches?.(input, run) : undefined;
      // It may change more than its arguments name.
      return named && isReading ? named : [...(named ?? []), itself];
    },
  };
}

function outputOf(result: unknown): ToolOutput {
  if (typeof result === 'string') return result;
  const text = JSON.stringify(result) as string | undefined;
  return text === undefined ? '' : { text, value: JSON.parse(text) as Json };
}

function guardOf(guard: Guard, { name, belongings }: Guest): Guard {
  const refuse = (error: unknown): Ruling =>
    deny(`The guard of the plugin "${name}" failed, so the call was not run: ${messageOf(error)}`);
  return (attempt, run) => {
    try {
      const ruled: unknown = guard(attempt, run);
      if (!(ruled instanceof Promise)) return rulingOf(ruled);
      if (attempt.kind === 'read')
        belongings.warn(
          'rules on reads with a promise, so searches show no files. Answer at once.',
        );
      return within(LONGEST_ANSWER, () => ruled)
        .then(rulingOf)
        .catch(refuse);
    } catch (error) {
      return refuse(error);
    }
  };
}

/** Anything else, such as `false`, might have been meant either way. */
function rulingOf(ruled: unknown): Ruling {
  if (ruled === undefined || ruled === null) return allow();
  const { decision, reason, suggestion } = ruled as JsonObject;
  const why = typeof reason === 'string' ? reason : "A plugin's guard says so.";
  if (decision === 'allow') return allow();
  if (decision === 'ask') return ask(why);
  if (decision === 'deny')
    return deny(why, typeof suggestion === 'string' ? suggestion : undefined);
  throw new Error('It must return nothing, host.allow(), host.ask(reason) or host.deny(reason).');
}

/** It gets a copy, since the run's state is made of the events themselves. */
function listenerOf(
  listener: Listener,
  busy: Set<Promise<unknown>>,
  { belongings }: Guest,
): Listener {
  return (entry, run) => {
    const work = Promise.try(() => listener(structuredClone(entry), run))
      .catch(belongings.report)
      .finally(() => busy.delete(work));
    busy.add(work);
  };
}
