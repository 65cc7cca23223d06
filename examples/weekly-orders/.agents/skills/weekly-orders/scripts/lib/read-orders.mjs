import { isDeepStrictEqual } from 'node:util';
import { findHeader } from './columns.mjs';
import { csvRows } from './csv.mjs';
import { dateOrderOf } from './dates.mjs';
import { currenciesIn, decimalMarkOf, sameCurrency } from './money.mjs';
import { isBlank, parseOrder } from './order-row.mjs';
import { listed, quoted, Refusal } from './refusal.mjs';

const TOTAL = /^(?:(?:grand |sub-? ?)?totals?\b|sum\b|合计|总计|小计|汇总)/i;
const FIELDS = ['id', 'date', 'project', 'status', 'amount', 'refund', 'refundDate', 'currency'];

/**
 * Gives `{ orders, duplicates, skipped, currency }`, where the middle two are line numbers.
 * One bad row refuses the whole file, since a sum without it would look right and be wrong.
 */
export function readOrders(text, options) {
  if (!text.trim()) throw new Refusal('the file is empty. Export the orders again.');
  const header = findHeader(text);
  const { rows, skipped } = orderRows(text, header);
  const reading = {
    ...options,
    decimal: options.decimal ?? decimalMarkOf(rows.flatMap((row) => [row.amount, row.refund])),
    dates: options.dates ?? dateOrderOf(rows.flatMap((row) => [row.date, row.refundDate])),
  };
  const seen = new Map();
  const duplicates = [];
  const problems = [];
  for (const row of rows) {
    try {
      if (row.overflows) throw new Refusal(overflow(row, header));
      if (isRepeat(parseOrder(row, reading), row.line, seen)) duplicates.push(row.line);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push(`line ${row.line}: ${error.message}`);
    }
  }
  if (problems.length > 0) throw new Refusal(listed(problems));
  if (seen.size === 0) throw new Refusal(`line ${header.line}: no orders follow the header.`);
  const orders = [...seen.values()].map(({ order }) => order);
  return { orders, duplicates, skipped, currency: currencyOf(rows, header) };
}

/** The rows that claim to be orders, as texts by field, and the lines of totals and notes. */
function orderRows(text, header) {
  const body = '\n'.repeat(header.line) + text.split('\n').slice(header.line).join('\n');
  const filled = [...csvRows(body, header.delimiter)].filter(({ cells }) => cells.some(Boolean));
  const skipped = filled.filter(({ cells }) => isAside(cells, header));
  const kept = filled.filter(({ cells }) => !isAside(cells, header));
  // An export may end every row with a delimiter. Only a row wider than the others has shifted.
  const narrowest = kept.reduce((least, { cells }) => Math.min(least, cells.length), Infinity);
  const width = Math.max(header.cells.length, narrowest);
  const rows = kept.map(({ line, cells }) => ({
    ...Object.fromEntries(FIELDS.map((field) => [field, cells[header.columns[field]] ?? ''])),
    line,
    cells,
    overflows: cells.length > width || cells.slice(header.cells.length).some(Boolean),
  }));
  return { rows, skipped: skipped.map(({ line }) => line) };
}

/** A repeated header, a total or a note. A row with a status and an id or date is an order. */
function isAside(cells, { columns, cells: names }) {
  if (cells[columns.id] === names[columns.id]) return true;
  const [first, ...others] = cells.filter(Boolean);
  if (cells[columns.status] && (cells[columns.id] || cells[columns.date])) return false;
  const isProse = /\p{L}[ :]|\p{Script=Han}{2}|^[-=*`]{2}/u.test(first);
  return TOTAL.test(first) || first.startsWith('# ') || (others.length === 0 && isProse);
}

function overflow({ cells }, header) {
  const row = quoted(cells.join(header.delimiter));
  return `${row} has more cells than the header. Put quotes around a value that holds ${JSON.stringify(header.delimiter)}.`;
}

function isRepeat(order, line, seen) {
  const earlier = seen.get(order.id);
  if (!earlier) {
    seen.set(order.id, { order, line });
    return false;
  }
  if (isDeepStrictEqual(earlier.order, order)) return true;
  const other = `is also on line ${earlier.line}, with other values`;
  throw new Refusal(`order ${quoted(order.id)} ${other}. Keep the right row.`);
}

/** The one currency that the file names, if it names any. */
function currencyOf(rows, { cells, columns, line }) {
  const unit = /\(.*\)/.exec(cells[columns.amount])?.[0] ?? '';
  const firstLines = new Map();
  for (const row of [{ line, amount: unit, refund: '', currency: '' }, ...rows]) {
    for (const currency of currenciesOfRow(row)) {
      if (firstLines.has(currency)) continue;
      const other = [...firstLines.keys()].find((known) => !sameCurrency(known, currency));
      if (other) {
        const clash = `${quoted(currency)} is not the ${quoted(other)} of line ${firstLines.get(other)}`;
        throw new Refusal(`line ${row.line}: currency ${clash}. Export one currency a file.`);
      }
      firstLines.set(currency, row.line);
    }
  }
  return [...firstLines.keys()].sort((a, b) => b.length - a.length)[0];
}

function currenciesOfRow({ amount, refund, currency }) {
  const signs = currenciesIn(`${amount} ${refund}`);
  if (isBlank(currency)) return signs;
  const [code] = /^\p{Script=Han}元/u.test(currency) ? [] : currenciesIn(currency.toUpperCase());
  return [...signs, code ?? currency];
}
