/** What came of a stage's work, before it is saved and shown to a person. */

import { judgeOf, type Order, OUT_OF_CLAIMS, type Result } from '../../api.ts';
import { resolvePath } from '../../machinery/paths.ts';
import type { Course, Verdict } from './course.ts';
import type { Item } from './plan.ts';
import { PROGRAM_FAILED } from './program.ts';
import { complaintAbout } from './wording.ts';

export interface Outcome {
  readonly answer: string;
  readonly summary?: string;
  /** What `save` writes. Absent where there is nothing to save. */
  readonly content?: string;
  readonly files: readonly string[];
  readonly caveats?: readonly string[];
  readonly verdict?: Verdict;
  /** Why it doesn't count. */
  readonly complaint?: string;
  /** `gate`: the work was finished, and found wanting. `budget`: it could not even begin. */
  readonly cause?: 'gate' | 'budget' | 'provider';
}

export async function carryOut(order: Order, { run }: Course, item?: Item): Promise<Outcome> {
  // Evidence shows the model parts of the files that it names, so it reaches no further than `read`.
  const named = (order.evidence ?? []).flatMap((gate) =>
    judgeOf(gate) === 'program' && gate.kind !== 'run'
      ? [gate.subject, ('of' in gate && gate.of) || []].flat()
      : [],
  );
  const read = item?.isFile ? [item.text, ...named] : named;
  const barred = read.find((path) => !run.mayRead(resolvePath(run.cwd, path)));
  if (barred) return { answer: '', files: [], complaint: `The run may not read ${barred}.` };

  const result = await run.delegate(order);
  run.signal.throwIfAborted();
  const { answer, status, evidence, caveats } = result;
  const proof = { gates: order.evidence ?? [], answer, item };
  const verdict = { runs: [result.run], status, evidence, proof };
  const outcome = { answer, files: result.files.map(({ path }) => path), caveats, verdict };
  if (status === 'verified' || status === 'answered') return { ...outcome, content: `${answer}\n` };
  return { ...outcome, complaint: complaintAbout(result), cause: causeOf(result, order) };
}

function causeOf({ status, reason, steps }: Result, { handOver }: Order): Outcome['cause'] {
  if (status !== 'stopped') return 'provider';
  if (reason === OUT_OF_CLAIMS || reason.startsWith(PROGRAM_FAILED)) return 'gate';
  return steps === 0 && !handOver ? 'budget' : undefined;
}
