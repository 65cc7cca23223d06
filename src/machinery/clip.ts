/** The end of a text gets the larger share, since that is where a failure shows. */
const HEAD_SHARE = 0.25;

/** Shortens a text to at most `maxChars` UTF-16 units: its head, a marker and its tail. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const room = maxChars - marker(text.length).length;
  if (room <= 0) return lastChars(text, maxChars);
  const head = firstChars(text, Math.floor(room * HEAD_SHARE));
  const tail = lastChars(text, room - head.length);
  return head + marker(text.length - head.length - tail.length) + tail;
}

/** At most `count` units from the start, never half of a surrogate pair. */
export function firstChars(text: string, count: number): string {
  const end = Math.max(0, count);
  return text.slice(0, splitsPair(text, end) ? end - 1 : end);
}

/** At most `count` units from the end, never half of a surrogate pair. */
export function lastChars(text: string, count: number): string {
  const start = Math.max(0, text.length - count);
  return text.slice(splitsPair(text, start) ? start + 1 : start);
}

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}

function marker(count: number): string {
  return `\n[... ${count} characters left out ...]\n`;
}
