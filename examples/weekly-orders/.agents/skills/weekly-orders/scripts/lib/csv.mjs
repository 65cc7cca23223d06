import { Refusal } from './refusal.mjs';

export const DELIMITERS = [',', ';', '\t', '|'];

/** Yields `{ line, cells }` for each row. A quoted cell may hold delimiters and line breaks. */
export function* csvRows(text, delimiter) {
  let row = { line: 1, cells: [] };
  let line = 1;
  let at = 0;
  while (at <= text.length) {
    while (text[at] === ' ') at++;
    const cell = text[at] === '"' ? quotedCell(text, at, line) : { value: '', end: at };
    const end = cellEnd(text, cell.end, delimiter);
    const rest = text.slice(cell.end, end);
    if (cell.value.includes('\n') && rest.trim()) throw unclosed(line);
    row.cells.push(tidy(cell.value + rest));
    line += cell.value.split('\n').length - 1;
    at = end + 1;
    if (text[end] === delimiter) continue;
    yield row;
    row = { line: ++line, cells: [] };
  }
}

function quotedCell(text, start, line) {
  let close = text.indexOf('"', start + 1);
  while (close !== -1 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
  if (close === -1) throw unclosed(line);
  return { value: text.slice(start + 1, close).replaceAll('""', '"'), end: close + 1 };
}

function cellEnd(text, start, delimiter) {
  let end = start;
  while (end < text.length && text[end] !== delimiter && text[end] !== '\n') end++;
  return end;
}

function unclosed(line) {
  return new Refusal(`line ${line}: a quote (") opens and is not closed. Close it, or remove it.`);
}

/** Folds full-width forms and spacing, and drops the marks that keep a spreadsheet's cell text. */
export function tidy(cell) {
  if (!/[^\w.-]/.test(cell)) return cell;
  const plain = cell.normalize('NFKC').replace(/\p{Cf}/gu, '');
  const spaced = plain.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return spaced.replace(/^="(.*)"$/, '$1').replace(/^[`']/, '');
}
