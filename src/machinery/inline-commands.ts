/** The commands in a skill or prompt command whose output takes their place. */

/** ``!`command` ``, or a code block that opens with ```` ```! ````. */
const COMMAND = /(?<!\S)(?:!`([^`\n]+)`|```![ \t]*\n([^]*?)\n[ \t]*```)/;

/** Texts and commands by turns, beginning with a text. */
export function splitAtCommands(body: string): string[] {
  // Of the pattern's two groups, one is always absent.
  return body.split(COMMAND).filter((piece) => piece !== undefined);
}

export function commandsIn(body: string): string[] {
  return splitAtCommands(body).filter((_piece, index) => index % 2 === 1);
}
