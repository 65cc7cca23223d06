/** Patterns for commands, in which `*` is any text. A pattern is held as the pieces between its stars. */

/** Stands for a piece of a command that is only known once it runs. No command can hold a NUL. */
export const UNKNOWN = '\0';

export type Pieces = readonly string[];

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN);
}

/** `\*` is a star and `\\` a backslash. */
export function piecesOf(pattern: string): Pieces {
  const marked = pattern.replaceAll(/\\([*\\])|\*/g, (_, escaped?: string) => escaped ?? UNKNOWN);
  return marked.split(UNKNOWN);
}

/** The pattern that matches this text and no other. */
export function literally(text: string): string {
  return text.replaceAll(/[*\\]/g, '\\$&');
}

export function matches(pieces: Pieces, text: string): boolean {
  const [first = '', ...middle] = pieces;
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;

  let position = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

/** Whether some text matches both. */
export function overlap(one: Pieces, other: Pieces): boolean {
  if (one.length === 1) return matches(other, one.join(''));
  if (other.length === 1) return matches(one, other.join(''));
  const [start = '', otherStart = ''] = [one[0], other[0]];
  const [end = '', otherEnd = ''] = [one.at(-1), other.at(-1)];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) &&
    (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
