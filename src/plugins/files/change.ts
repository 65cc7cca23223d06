import { type Preview, type RunContext, ToolError, type ToolOutput } from '../../api.ts';
import { decodeAs, type TextFormat } from '../../machinery/encoding.ts';
import { diffOf, WHOLE } from './diff.ts';
import { save } from './save.ts';
import { loadToChange, markSeen } from './stamps.ts';
import type { Target } from './target.ts';

/** Bytes of a file whose whole diff a person could still be shown. */
const LARGEST_PREVIEW = 1_000_000;

/** Worked out, and not made yet. */
export interface Change {
  readonly target: Target;
  /** Absent for a new file. */
  readonly before: Buffer | undefined;
  readonly after: Buffer;
  readonly format: TextFormat;
  /** What the model is told once it is made. */
  readonly report: string;
}

export function textOf(bytes: Buffer | undefined, { encoding, bom }: TextFormat): string {
  return bytes ? decodeAs(encoding, bytes.subarray(bom)) : '';
}

export function previewOf({ target, before, after, format }: Change): Preview | undefined {
  if (Math.max(before?.length ?? 0, after.length) > LARGEST_PREVIEW) return undefined;
  const [old, text] = [textOf(before, format), textOf(after, format)];
  const diff = diffOf(target.name, old, text, WHOLE);
  return { path: target.path, ...(before && { before: old }), after: text, diff };
}

/** Saves the change, and remembers it as seen. */
export async function commit(change: Change, context: RunContext): Promise<ToolOutput> {
  const { target, before, after, format } = change;
  const diff = diffOf(target.name, textOf(before, format), textOf(after, format));
  // Working out the change took time, in which someone else may have saved the file.
  if (before && !loadToChange(target, context)?.equals(before)) {
    throw new ToolError('file_changed', `${target.name} changed just now.`, {
      suggestion: 'Read it again, then make your change.',
      where: target.name,
    });
  }
  if (!before?.equals(after)) save(target, before, after);
  await markSeen(target, [after], context);
  return { text: change.report, display: diff };
}
