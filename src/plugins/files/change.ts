import { type RunContext, ToolError } from '../../api.ts';
import { decodeAs, type TextFormat } from '../../machinery/encoding.ts';
import { diffOf } from './diff.ts';
import { save } from './save.ts';
import { loadToChange, markSeen } from './stamps.ts';
import type { Target } from './target.ts';

export interface Change {
  /** Absent for a new file. */
  readonly before: Buffer | undefined;
  readonly after: Buffer;
  readonly format: TextFormat;
}

export function textOf(bytes: Buffer | undefined, { encoding, bom }: TextFormat): string {
  return bytes ? decodeAs(encoding, bytes.subarray(bom)) : '';
}

/** Saves the change, remembers it as seen, and gives its diff. */
export async function commit(target: Target, change: Change, context: RunContext): Promise<string> {
  const { before, after, format } = change;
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
  return diff;
}
