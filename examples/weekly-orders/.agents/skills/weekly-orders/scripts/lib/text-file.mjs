import { readFileSync, statSync } from 'node:fs';
import { Refusal } from './refusal.mjs';

const MOST_MEGABYTES = 20;

/** The text of a file saved as UTF-8, UTF-16, GBK or Windows-1252, with `\n` ending each line. */
export function readText(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Refusal(`There is no file at ${path}.`);
  if (stats.size > MOST_MEGABYTES * 2 ** 20) {
    throw new Refusal(`${path} is over ${MOST_MEGABYTES} MB. Export fewer weeks.`);
  }
  const text = decode(readFileSync(path));
  if (text.includes('\0')) {
    const line = text.slice(0, text.indexOf('\0')).split('\n').length;
    throw new Refusal(
      `${path}: line ${line} has a NUL byte. Save the file, or the workbook, as CSV.`,
    );
  }
  return text.replaceAll('\uFEFF', '').replace(/\r*\n|\r/g, '\n');
}

function decode(bytes) {
  const wide = utf16Order(bytes);
  if (wide) return new TextDecoder(wide).decode(bytes);
  const text = strictly('utf-8', bytes) ?? (looksChinese(bytes) && strictly('gb18030', bytes));
  // Some versions of Node decode Windows-1252 as Latin-1, which lacks the euro sign.
  return text || new TextDecoder('windows-1252').decode(bytes).replaceAll('\x80', '€');
}

function utf16Order([first, second]) {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return undefined;
}

/** Chinese characters are pairs of high bytes, while the ü of "Zürich" stands alone. */
function looksChinese(bytes) {
  const runs = bytes.toString('latin1').match(/[\x80-\xff]+/g) ?? [];
  return runs.filter((run) => run.length > 1).length * 2 > runs.length;
}

function strictly(encoding, bytes) {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
