import { bare } from './columns.mjs';
import { parseDay } from './dates.mjs';
import { parseCents } from './money.mjs';
import { quoted, Refusal } from './refusal.mjs';

/** The words for each status. Add your export's own here. */
const WORDS = {
  paid: [
    'paid',
    'completed',
    'shipped',
    'delivered',
    '已支付',
    '已付款',
    '已完成',
    '已发货',
    '交易成功',
  ],
  refunded: ['refunded', '已退款', '全额退款'],
  partlyRefunded: ['partly refunded', 'partially refunded', '部分退款'],
  cancelled: ['cancelled', 'canceled', '已取消', '已关闭'],
  unpaid: ['unpaid', 'pending', '待支付', '待付款', '未支付'],
};
const STATUSES = new Map(
  Object.entries(WORDS).flatMap(([status, words]) => words.map((word) => [bare(word), status])),
);

export const isBlank = (text) => /^(?:[-–—/]*|n\/?a|null|none|无)$/i.test(text);

export const wasPaid = ({ status }) => status !== 'cancelled' && status !== 'unpaid';

/** Turns a row's texts into an order: days as numbers, money as cents. */
export function parseOrder(row, options) {
  const read = (field, parse) => readField(row, field, parse);
  const cents = (text) => parseCents(text, options.decimal);
  const day = (text) => parseDay(text, options);
  const order = {
    id: read('id', parseId),
    day: read('date', day),
    project: read('project', (text) => text),
    status: read('status', parseStatus),
    amount: read('amount', cents),
    refund: isBlank(row.refund) ? undefined : read('refund', cents),
    refundDay: isBlank(row.refundDate) ? undefined : read('refundDate', day),
  };
  order.refund ??= order.status === 'refunded' ? order.amount : 0n;
  checkRefund(order, row, options.refunds);
  return order;
}

function readField(row, field, parse) {
  if (row[field] === '') throw new Refusal(`the ${field} is empty. Fill it in.`);
  try {
    return parse(row[field]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(`${field.replace('Date', ' date')} ${quoted(row[field])} ${error.message}`);
  }
}

function parseId(text) {
  if (!/^\d(?:[.,]\d+)?E\+\d+$/i.test(text)) return text;
  throw new Refusal('was rounded by a spreadsheet. Export again, with that column as text.');
}

function parseStatus(text) {
  const status = STATUSES.get(bare(text));
  if (status) return status;
  throw new Refusal('is unknown. Use paid, refunded, partly refunded, cancelled or unpaid.');
}

function checkRefund(order, row, rule) {
  const refund = `refund ${quoted(row.refund)}`;
  const status = `status ${quoted(row.status)}`;
  if (order.refund === 0n) {
    const expected =
      order.status.toLowerCase().includes('refunded') || order.refundDay !== undefined;
    if (!expected || order.amount === 0n) return;
    throw new Refusal(
      `${refund} is nothing, but the status or refund date says otherwise. Fill it in.`,
    );
  }
  if (!wasPaid(order)) {
    throw new Refusal(`${status} has a ${refund}. If the order was paid, mark it refunded.`);
  }
  if (order.refund > order.amount) {
    throw new Refusal(`${refund} is more than the amount ${quoted(row.amount)}. Correct one.`);
  }
  if (order.refundDay < order.day) {
    throw new Refusal(`refund date ${quoted(row.refundDate)} is before the order. Correct one.`);
  }
  if (order.refundDay === undefined && rule === 'refund-week') {
    throw new Refusal('the refund has no date. Add it, or pass --refunds order-week.');
  }
}
