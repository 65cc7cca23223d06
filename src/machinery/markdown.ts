/** A block of Markdown in which any text stays text. */
export function fenced(text: string): string {
  const fence = ticksFor(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

/** More backticks than the text has in a row, so that it can't close its own code. */
export function ticksFor(text: string, fewest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(fewest, longest + 1));
}
