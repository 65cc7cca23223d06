/** When each event fires, and what comes of what its hooks say. */

import {
  ask,
  type CallResult,
  canonical,
  defused,
  deny,
  digest,
  type Host,
  InputError,
  type Intercepted,
  type Interception,
  type InterceptorContext,
  isObject,
  type JsonObject,
  type RunContext,
} from '../../api.ts';
import type { Shelf } from '../../machinery/shelves.ts';
import { namesOf, ourInput, theirInput, theirResponse } from './dialect.ts';
import { Dispatcher, type Heard } from './dispatcher.ts';
import type { Options } from './index.ts';
import { rosterOf } from './roster.ts';

/** How often in a row the hooks may send the model back to work. */
const MOST_BLOCKS = 8;

const STOPS = 'hooks.stops';
const SESSION = 'hooks.session';

type Stops = { readonly step: number; readonly blocks: number; readonly objection?: string };

const fromHook = (text: string): string => `A hook of the user's says:\n${defused(text)}`;

export async function attachHooks(
  sources: readonly Shelf[],
  options: Options,
  host: Host,
): Promise<void> {
  const hooks = new Dispatcher(await rosterOf(sources, options), options);
  host.defer(() => hooks.close());
  host.intercept({
    beforeCall: (call, run) => beforeCall(call, hooks, run),
    afterCall: (call, result, run) => afterCall(call, result, hooks, run),
    beforeVerify: (run) => atStop(hooks, run),
  });

  const contexts = new Map<string, string | undefined>();
  host.reader({
    async check(prompt) {
      const { block, stop, context } = await hooks.fire(hooks.find('UserPromptSubmit'), { prompt });
      if (stop ?? block) throw new InputError(`A hook refused this message: ${stop ?? block}`);
      contexts.set(options.mask(prompt), context);
    },
    async read(words, run) {
      if (run.charter.parent === undefined) await atStart(hooks, run);
      if (run.recall(STOPS)) await run.record(STOPS, null);
      await passOn(contexts.get(words), run);
    },
  });
}

async function passOn(text: string | undefined, run: RunContext): Promise<void> {
  if (text) await run.note('hook', fromHook(text));
}

async function atStart(hooks: Dispatcher, run: RunContext): Promise<void> {
  const found = hooks.find('SessionStart', ['startup']);
  if (found.length === 0 || run.step > 0 || run.recall(SESSION)) return;
  await run.record(SESSION, true);
  const { context } = await hooks.fire(found, { source: 'startup' }, run);
  await passOn(context, run);
  if (context) await run.keep(SESSION, fromHook(context));
}

function fieldsOf({ id, tool, input }: Intercepted, { cwd }: RunContext) {
  return { tool_name: namesOf(tool)[0], tool_input: theirInput(tool, input, cwd), tool_use_id: id };
}

/** Tracking costs two scans, but a protected file must not pass for the user's own edit. */
function trackIfProtecting(fire: () => Promise<Heard>, run: InterceptorContext): Promise<Heard> {
  return run.boundaries.protect.length > 0 ? run.track(fire) : fire();
}

async function beforeCall(
  call: Intercepted,
  hooks: Dispatcher,
  run: InterceptorContext,
): Promise<Interception> {
  const found = hooks.find('PreToolUse', namesOf(call.tool));
  if (found.length === 0) return {};

  // A call that waits for approval comes here again, and gets the same answer.
  const key = `hooks.call ${call.id} ${digest(canonical(call.input))}`;
  let heard = run.recall(key) as Heard | undefined;
  if (!heard) {
    heard = await trackIfProtecting(() => hooks.fire(found, fieldsOf(call, run), run), run);
    heard = { ...heard, block: heard.block ?? faultOf(heard, run) };
    await run.record(key, heard);
    await passOn(heard.context, run);
    if (heard.stop) await run.stop(`A hook stopped the run: ${heard.stop}`);
  }

  const refusal = heard.stop ?? heard.block;
  if (refusal)
    return {
      ruling: deny(
        `A hook of the user's blocked this call: ${refusal}`,
        'Heed the reason. Do not try to get around the hook.',
      ),
    };
  const [input] = heard.inputs;
  return {
    ruling: heard.ask ? ask(heard.ask) : undefined,
    input: isObject(input) ? ourInput(call.tool, input) : undefined,
  };
}

function faultOf({ inputs }: Heard, run: RunContext): string | undefined {
  if (inputs.length > 1) return 'Two hooks gave it different inputs ("updatedInput").';
  if (!inputs.every(isObject)) return 'Its "updatedInput" is not a JSON object.';
  const text = JSON.stringify(inputs);
  if (run.mask(text) === text) return undefined;
  return 'Its "updatedInput" holds a secret, which may not be stored.';
}

async function afterCall(
  call: Intercepted,
  result: CallResult,
  hooks: Dispatcher,
  run: InterceptorContext,
): Promise<void> {
  const found = hooks.find(result.error ? 'PostToolUseFailure' : 'PostToolUse', namesOf(call.tool));
  if (found.length === 0) return;
  const fields = fieldsOf(call, run);
  const outcome: JsonObject = result.error
    ? { error: result.text, is_interrupt: false }
    : { tool_response: theirResponse(call.tool, fields.tool_input, result) };

  const fire = (): Promise<Heard> => hooks.fire(found, { ...fields, ...outcome }, run);
  const { block, context, stop } = await (call.readOnly
    ? trackIfProtecting(fire, run)
    : run.track(fire));
  await passOn([block, context].filter(Boolean).join('\n'), run);
  if (stop) await run.stop(`A hook stopped the run: ${stop}`);
}

async function atStop(hooks: Dispatcher, run: InterceptorContext): Promise<string | undefined> {
  const { parent, role } = run.charter;
  const found = parent ? hooks.find('SubagentStop', [role?.name ?? '']) : hooks.find('Stop');
  // Before any step, the claim is a director's, and there is no model to send back.
  if (found.length === 0 || run.step === 0) return undefined;
  const last = (run.recall(STOPS) ?? { step: 0, blocks: 0 }) as Stops;
  if (last.step === run.step) return last.objection;

  const fields = { stop_hook_active: last.blocks > 0, last_assistant_message: run.answer };
  const heard = await run.track(() => hooks.fire(found, fields, run));
  const block = heard.stop ? undefined : heard.block;
  const isOverruled = block !== undefined && last.blocks >= MOST_BLOCKS;
  const overruled = `A hook still objected after ${MOST_BLOCKS} tries, and was passed over: ${block}`;
  await run.caveat(STOPS, isOverruled ? overruled : undefined);

  const objection = block && !isOverruled ? `Not done yet. ${fromHook(block)}` : undefined;
  await run.record(STOPS, { step: run.step, blocks: last.blocks + (block ? 1 : 0), objection });
  return objection;
}
