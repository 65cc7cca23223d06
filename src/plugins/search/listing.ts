import type { ToolOutput } from '../../api.ts';
import { PARTIAL_NOTE } from '../../machinery/ripgrep.ts';

const MAX_BYTES = 30_000;

/** The first lines, as many as fit in a result. */
export function fitting(lines: readonly string[], most: number): string[] {
  let bytes = 0;
  return lines.slice(0, most).filter((line) => (bytes += Buffer.byteLength(line) + 1) <= MAX_BYTES);
}

/** For a program: every line, and no advice among them. */
export function uncut(lines: readonly string[], partial: boolean): ToolOutput {
  const text = (partial ? [...lines, PARTIAL_NOTE] : lines).join('\n');
  return { text, value: text };
}

/** A name with a line break in it would pass for two results. */
export function quoted(name: string): string {
  return /[\0-\x1f]/.test(name) ? JSON.stringify(name) : name;
}
