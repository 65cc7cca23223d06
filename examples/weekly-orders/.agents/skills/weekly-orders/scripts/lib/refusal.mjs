const MOST_SHOWN = 20;

/** Input that can't be used as it is. The message names the place and the fix. */
export class Refusal extends Error {}

/** A value as it appears in a message: quoted, short and without control characters. */
export function quoted(value) {
  const short = value.length > 60 ? `${value.slice(0, 60)}…` : value;
  return `"${short.replace(/\p{Cc}/gu, ' ')}"`;
}

/** One problem a line, and only the first few of many. */
export function listed(problems) {
  const lines = problems.slice(0, MOST_SHOWN);
  if (problems.length > MOST_SHOWN) lines.push(`… and ${problems.length - MOST_SHOWN} more.`);
  return lines.join('\n');
}
