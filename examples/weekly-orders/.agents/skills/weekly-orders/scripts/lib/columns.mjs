import { csvRows, DELIMITERS, tidy } from './csv.mjs';
import { quoted, Refusal } from './refusal.mjs';

/** The names that a column may have. Add your export's own here. */
const NAMES = {
  id: ['order id', 'order no', 'order number', 'order', 'id', '订单号', '订单编号', '订单ID'],
  date: [
    'date',
    'order date',
    'order time',
    'created at',
    '日期',
    '订单日期',
    '下单日期',
    '下单时间',
  ],
  project: ['project', 'project name', '项目', '项目名称', '所属项目'],
  status: ['status', 'order status', '状态', '订单状态'],
  amount: ['amount', 'order amount', 'total', '金额', '订单金额', '实付金额'],
  refund: ['refund', 'refund amount', 'refunded amount', '退款', '退款金额'],
  refundDate: ['refund date', 'refund time', 'refunded at', '退款日期', '退款时间'],
  currency: ['currency', '币种', '货币'],
};
const REQUIRED = ['id', 'date', 'project', 'status', 'amount'];
const TITLE_LINES = 50;

/** A unit in a header's brackets that would scale its figures, as in 金额(万元). */
const SCALE = /[([].*(?:[分角百千万亿]|cent|thousand|million|000|\bk\b).*[)\]]/i;

/** A word without its case, spacing and punctuation. */
export const bare = (word) => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const FIELDS = new Map(
  Object.entries(NAMES).flatMap(([field, names]) => names.map((name) => [bare(name), field])),
);

const fieldOf = (header) => FIELDS.get(bare(header.replace(/[([].*[)\]]/, '')));

/** Finds the header below any title rows. `columns` maps each field to its cell's index. */
export function findHeader(text) {
  const candidates = text.split('\n', TITLE_LINES).flatMap((source, index) => {
    return DELIMITERS.map((delimiter) => candidate(source, index + 1, delimiter));
  });
  const [best] = candidates.sort((a, b) => a.missing.length - b.missing.length);
  if (best.missing.length > 0) throw lacking(best);
  const [{ cells }] = csvRows(best.source, best.delimiter);
  return {
    line: best.line,
    delimiter: best.delimiter,
    cells,
    columns: columnsOf(cells, best.line),
  };
}

function candidate(source, line, delimiter) {
  const fields = source.split(delimiter).map((cell) => fieldOf(tidy(cell)));
  return { source, line, delimiter, missing: REQUIRED.filter((field) => !fields.includes(field)) };
}

function columnsOf(cells, line) {
  const columns = {};
  for (const [index, header] of cells.entries()) {
    const field = fieldOf(header);
    if (field in columns) {
      const both = `${quoted(cells[columns[field]])} and ${quoted(header)}`;
      throw new Refusal(`line ${line}: ${both} could both be the ${field}. Rename one of them.`);
    }
    if (['amount', 'refund'].includes(field) && SCALE.test(header)) {
      throw new Refusal(`line ${line}: ${quoted(header)} is scaled. Export whole units, as 12.50.`);
    }
    if (field) columns[field] = index;
    else if (/refund|退款/i.test(header) && !/reason|note|原因|备注/i.test(header)) {
      const fix = 'Name it "refund" or "refund date", or remove it.';
      throw new Refusal(`line ${line}: ${quoted(header)} may hold refunds. ${fix}`);
    }
  }
  return columns;
}

function lacking({ source, line, missing }) {
  const wanted = missing.map((field) => `${field} (${NAMES[field].join(', ')})`).join('; ');
  const header = `line ${line}: the header ${quoted(source)}`;
  return new Refusal(`${header} lacks these columns. Give each one of its names: ${wanted}.`);
}
