/** All that this plugin says to the model. */

export const PREAMBLE =
  'Follow these standing instructions from the user and the project. Those of a folder apply to ' +
  'what is in it, and win over more general ones. What the user says in the task wins over all.';

/** The text can't close the tags that it stands in. */
export function instructionsFrom(label: string, text: string): string {
  const body = text.trim().replace(/<\/(instructions|waymark)>/g, '<\\/$1>');
  return `<instructions path=${JSON.stringify(label)}>\n${body}\n</instructions>`;
}

export function mapOf(label: string, lines: readonly string[], leftOut: number): string {
  const more = leftOut > 0 ? [`(and ${leftOut} more)`] : [];
  return [`Documents from ${label}. Read one when the task needs it:`, ...lines, ...more].join(
    '\n',
  );
}

export const readOn = (name: string, line: number): string =>
  `[The rest did not fit. Read ${name} with offset=${line} for it.]`;

export const OUT_OF_REACH = '[The rest did not fit and cannot be read. Tell the user so.]';

export const pathsStartAt = (root: string): string =>
  `The paths of the standing instructions start at ${root}`;

export const added = (text: string): string => `Follow these standing instructions too.\n${text}`;

export const changed = (label: string, text: string): string =>
  `${label} has changed. This replaces what it said before.\n${text}`;

export const withdrawn = (label: string): string => `What ${label} said no longer applies.`;

export const notAttached = (name: string, why: string): string =>
  `@${name} was not attached. ${why}`;
