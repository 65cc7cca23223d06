const MAX_BYTES = 30_000;

/** The first lines, as many as fit in a result. */
export function fitting(lines: readonly string[], most: number): string[] {
  let bytes = 0;
  return lines.slice(0, most).filter((line) => (bytes += Buffer.byteLength(line) + 1) <= MAX_BYTES);
}

/** A name with a line break in it would pass for two results. */
export function quoted(name: string): string {
  return /[\0-\x1f]/.test(name) ? JSON.stringify(name) : name;
}
