/** Calls that no reply holds. Taken again after a wait or a crash, each gives what it gave before. */

import { digest } from '../core/digest.ts';
import type { CallResult, Inner } from '../core/events.ts';
import { inputOf } from '../core/gist.ts';
import type { JsonObject } from '../core/json.ts';
import { unwrapped } from '../core/messages.ts';
import { diverged, outcomeUnknown } from '../core/wording.ts';
import { perform, settle } from './call.ts';
import type { Run } from './run.ts';
import type { Keep } from './tool.ts';

export async function invoke(
  asked: { readonly id: string; readonly tool: string; readonly input: JsonObject },
  run: Run,
  keep?: Keep,
): Promise<CallResult> {
  const { id } = asked;
  const written = JSON.stringify(asked.input);
  const call = unwrapped({ type: 'call', id, name: asked.tool, arguments: written });
  const mark = keep && digest(`${asked.tool} ${written}`);
  const earlier = run.log.innerCall(id);
  if (earlier && earlier.mark !== mark) return diverged(call.name);
  if (earlier?.result) return earlier.result;

  const inner: Inner = { tool: call.name, input: inputOf(call.arguments), mark };
  const performed =
    earlier?.repeatable === false
      ? { call: id, result: outcomeUnknown(call.name) }
      : await perform({ ...call, cut: false }, run, inner, keep);
  // A program's replay must meet the same refusal, though the rules may have changed since.
  const refused = keep && !run.log.innerCall(id) ? inner : undefined;
  await settle(performed, run, refused);
  return run.log.innerCall(id)?.result ?? performed.result;
}
