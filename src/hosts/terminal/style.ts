/** Only the terminal's own sixteen colours, so that light and dark themes both read well. */

import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui';

export type Style = (text: string) => string;

export const IS_PLAIN = Boolean(process.env.NO_COLOR);

function style(on: number, off: number): Style {
  return (text) => (IS_PLAIN || text === '' ? text : `\x1b[${on}m${text}\x1b[${off}m`);
}

export const bold = style(1, 22);
export const dim = style(2, 22);
export const italic = style(3, 23);
export const underline = style(4, 24);
export const struck = style(9, 29);
export const red = style(31, 39);
export const green = style(32, 39);
export const yellow = style(33, 39);
export const accent = style(36, 39);

/** Wraps text after a prefix, and indents the further lines to match. */
export function hang(prefix: string, text: string, width: number): string[] {
  const indent = ' '.repeat(visibleWidth(prefix));
  const room = Math.max(2, width - indent.length);
  return wrapTextWithAnsi(text.replaceAll('\t', '    '), room).map(
    (line, index) => (index === 0 ? prefix : indent) + line,
  );
}

/** Wraps each line under its own indentation, or under the second column of a table. */
export function wrap(text: string, width: number): string[] {
  return text.split('\n').flatMap((line) => {
    const lead = /^.*?\S {2,}|^ */.exec(line)?.[0] ?? '';
    const prefix = visibleWidth(lead) <= width / 2 ? lead : '';
    return hang(prefix, line.slice(prefix.length), width);
  });
}

export function cut(line: string, width: number): string {
  if (visibleWidth(line) <= width) return line;
  const short = truncateToWidth(line, width, '…');
  return IS_PLAIN ? short.replaceAll('\x1b[0m', '') : short;
}
