import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { example, scripts } from './support.ts';

const load = (file) => import(join(scripts('weekly-orders'), 'lib', file));
const { reportTables } = await load('tables.mjs');
const { readOrders } = await load('read-orders.mjs');
const { weekFigures } = await load('metrics.mjs');
const { formatDay, parseDay, parseWeek } = await load('dates.mjs');

const SAMPLE = readFileSync(example('weekly-orders', 'data/orders.csv'), 'utf8');
const HEAD = 'order_id,date,project,status,amount,refund,refund_date\n';
const CHINESE = SAMPLE.replace(/.*/, '订单号,下单时间,项目,状态,金额（元）,退款金额,退款日期,币种')
  .replaceAll('partly refunded', '部分退款')
  .replaceAll('unpaid', '待支付')
  .replaceAll('paid', '已支付');

/** The rows of all tables, by their first cell. */
function sum(content, options) {
  const source = join(scratch({ 'orders.csv': content }), 'orders.csv');
  const request = { source, week: '2026-W11', lang: 'en', refunds: 'refund-week', ...options };
  const rows = reportTables(request).tables.flat();
  return Object.fromEntries(rows.map(([label, ...cells]) => [label, cells]));
}

test('the sample has a duplicate, refunds across weeks and orders on both edges of the week', () => {
  expect(sum(SAMPLE, { project: 'A 项目' })).toMatchObject({
    'Paid orders': ['5', '3', '+66.7%'],
    'Gross sales': ['4,278.69', '2,839.00', '+50.7%'],
    Refunds: ['980.00', '0.00', '-'],
    'Net sales': ['3,298.69', '2,839.00', '+16.2%'],
    'Average order': ['855.74', '946.33', '-9.6%'],
    'Cancelled orders': ['1', '1', '0.0%'],
    'Duplicate rows in the file': ['1'],
  });
  const byOrder = sum(SAMPLE, { project: 'a', refunds: 'order-week' });
  expect(byOrder.Refunds).toEqual(['640.30', '899.90', '-28.8%']);
  expect(sum(SAMPLE).B).toEqual(['2', '3,196.65', '0.00', '3,196.65']);
  expect(sum(SAMPLE, { week: '2026-03-04' })['Net sales']).toEqual(['5,297.50', '-', '-']);
});

test.each([
  ['a BOM and CRLF', `\uFEFF${SAMPLE.replaceAll('\n', '\r\n')}`],
  ['UTF-16 with tabs', iconv.encode(SAMPLE.replaceAll(',', '\t'), 'utf-16')],
  ['UTF-16 without a BOM', iconv.encode(SAMPLE, 'utf-16be')],
  ['GBK with Chinese headers', iconv.encode(CHINESE, 'gbk')],
  ['semicolons and decimal commas', `sep=;\n${SAMPLE.replaceAll(',', ';').replaceAll('.', ',')}`],
  [
    'title, empty and total rows',
    `Orders, "March\n\n${SAMPLE},,,\n合计,,,,21082.84\nExported by: shop\n`,
  ],
  ['a code fence', `\`\`\`csv\n${SAMPLE}\`\`\`\n`],
  ['an exponent that keeps the cents', SAMPLE.replace('1999.99', '1.99999E+03')],
  ['two exports joined', SAMPLE + SAMPLE],
  ['other headers', SAMPLE.replace('order_id,date', ' Order No. ,ORDER DATE')],
  ['quoted cells', SAMPLE.replace(/[^,\n]+/g, '"$&"')],
  ['signs and separators', SAMPLE.replace('1999.99', '"￥1,999.99"').replace('76.20', '76.2 元')],
  ['day-first dates', SAMPLE.replace(/2026-03-(\d\d)/g, '$1/03/2026')],
  ['month-first dates', SAMPLE.replace(/2026-03-(\d\d)/g, '3/$1/2026')],
  ['a delimiter ending each row', SAMPLE.replaceAll('CNY', 'CNY,')],
])('%s reads like the clean file', (_, content) => {
  expect(sum(content)['Net sales']).toEqual(['6,495.34', '5,297.50', '+22.6%']);
});

test('Windows-1252 is not taken for GBK', () => {
  const content = iconv.encode(`${HEAD}1,2026-03-09,Zürich,paid,5 €`, 'windows-1252');
  expect(sum(content, { project: 'Zürich' }).Currency).toEqual(['EUR']);
});

test.each([
  ['2026/3/9 8:05', {}],
  ['2026年3月9日 星期一', {}],
  ['20260309', {}],
  ['9.3.2026', {}],
  ['Mon, 9 Mar 2026', {}],
  ['March 9th, 2026 11:59 PM', {}],
  ['09/03/2026', { dates: 'dmy' }],
  ['2026-03-08T16:00:00Z', { zone: 'Asia/Shanghai' }],
  ['2026-03-10T07:59:59.999+08:00', { zone: 'UTC' }],
])('%s is 9 March', (text, options) => {
  expect(formatDay(parseDay(text, options))).toBe('2026-03-09');
});

test('weeks are ISO weeks', () => {
  expect(formatDay(parseWeek('2026-W01'))).toBe('2025-12-29');
  expect(formatDay(parseWeek('2026-W53'))).toBe('2026-12-28');
  expect(() => parseWeek('2025-W53')).toThrow('is not a week');
  expect(parseWeek('this', 'UTC')).toBe(parseWeek(new Date().toISOString().slice(0, 10)));
});

test.each([
  ['2,03/09/2026,A,paid,5', /date "03\/09\/2026".*--dates dmy/],
  ['2,2026-02-30,A,paid,5', /"2026-02-30" is not a day/],
  ['2,46090,A,paid,5', /"46090" is not a date.*2026-03-09/],
  ['2,2026-03-09T20:00Z,A,paid,5', /--zone/],
  ['2,2026-03-09,A,paid,"1,234"', /amount "1,234".*--decimal point/],
  ['2,2026-03-09,A,paid,1,234.50,,', /more cells.*Put quotes/],
  ['2,2026-03-09,A,paid,0.125', /part of a cent/],
  ['2,2026-03-09,A,paid,12元5', /is not an amount/],
  ['2,2026-03-09,A,paid,1.05E+03', /may have been rounded/],
  ['2,2026-03-09,A,paid,-5', /is negative/],
  ['2,2026-03-09,A,paid,', /amount is empty/],
  ['2,2026-03-09,A,paid,$5', /currency "\$" is not the "CNY" of line 2/],
  ['2,2026-03-09,A,lost,5', /status "lost" is unknown/],
  ['2,2026-03-09,A,refunded,5', /no date.*order-week/],
  ['2,2026-03-09,A,partly refunded,5', /is nothing/],
  ['2,2026-03-09,A,paid,5,6,2026-03-09', /more than the amount/],
  ['2,2026-03-09,A,paid,5,1,2026-03-08', /before the order/],
  ['2,2026-03-09,A,cancelled,5,5,2026-03-09', /mark it refunded/],
  ['1,2026-03-09,A,paid,6', /also on line 2/],
  ['1.2E+17,2026-03-09,A,paid,6', /rounded by a spreadsheet/],
  ['2,2026-03-09,"A,paid,6', /quote/],
  ['SO-2', /date is empty/],
  ['#1002,2026-03-09,A,,5', /status is empty/],
  ['TOTAL-2,,A,paid,5', /date is empty/],
])('%s is refused', (row, message) => {
  const attempt = () => sum(`${HEAD}1,2026-03-09,A,paid,5元,,\n${row}\n`);
  expect(attempt).toThrow(/line 3: /);
  expect(attempt).toThrow(message);
});

test.each([
  ['', {}, /is empty/],
  ['a,b\n1,2', {}, /lacks these columns/],
  [HEAD, {}, /no orders/],
  [Buffer.alloc(21 * 2 ** 20), {}, /over 20 MB/],
  [CHINESE.replace('（元）', '（万元）'), {}, /is scaled/],
  [SAMPLE.replace('refund,', 'money refunded,'), {}, /may hold refunds/],
  [SAMPLE.replace('currency', 'total'), {}, /could both be the amount/],
  [SAMPLE, { week: '2026-W20' }, /run from 2026-03-02 to 2026-03-17/],
  [SAMPLE, { project: 'C' }, /Name one of "A", "B"/],
  [SAMPLE, { zone: 'Mars' }, /not a time zone/],
  [SAMPLE, { refunds: 'never' }, /refund-week or order-week/],
])('a file or request that cannot be answered is refused (%#)', (content, options, message) => {
  expect(() => sum(content, options)).toThrow(message);
});

const MONDAY = Date.UTC(2026, 2, 9) / 86_400_000;
const anyOrder = fc.record({
  offset: fc.integer({ min: -8, max: 14 }),
  status: fc.constantFrom('paid', 'cancelled', 'unpaid', 'refunded'),
  cents: fc.bigInt(1n, 10n ** 20n),
  delay: fc.nat(10),
  copies: fc.integer({ min: 1, max: 3 }),
  note: fc.string({ unit: fc.constantFrom('"', ',', ';', '\n', '中', 'a') }),
});

test('sums are exact in any spelling, and each cent is in exactly one week', async () => {
  const orders = fc.array(anyOrder, { minLength: 1, maxLength: 30 });
  const style = [fc.constantFrom(',', ';', '\t'), fc.constantFrom('en-US', 'de-DE', 'fr-FR')];
  const property = fc.property(orders, ...style, (list, delimiter, locale) => {
    const mark = locale === 'en-US' ? '.' : ',';
    const money = (cents) =>
      (cents / 100n).toLocaleString(locale) + mark + String(cents % 100n).padStart(2, '0');
    const rows = list.flatMap(({ offset, status, cents, delay, copies, note }, id) => {
      const back = status === 'refunded' ? formatDay(MONDAY + offset + delay) : '';
      const cells = [`N${id}`, formatDay(MONDAY + offset), 'A', status, money(cents), back, note];
      return Array(copies).fill(cells.map((cell) => `"${cell.replaceAll('"', '""')}"`));
    });
    const head = ['id', 'date', 'project', 'status', 'amount', 'refund date', 'note'];
    const read = readOrders(
      [head, ...rows].map((row) => row.join(delimiter)).join('\n'),
      {},
    ).orders;

    const total = (keep) => list.filter(keep).reduce((all, { cents }) => all + cents, 0n);
    const inWeek = (offset) => offset >= 0 && offset <= 6;
    expect(weekFigures(read, MONDAY, 'refund-week')).toMatchObject({
      gross: total((each) => inWeek(each.offset) && ['paid', 'refunded'].includes(each.status)),
      refunded: total((each) => inWeek(each.offset + each.delay) && each.status === 'refunded'),
    });
    for (const rule of ['refund-week', 'order-week']) {
      const nets = [-14, -7, 0, 7, 14, 21].map(
        (days) => weekFigures(read, MONDAY + days, rule).net,
      );
      expect(nets.reduce((a, b) => a + b)).toBe(total((each) => each.status === 'paid'));
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 150 });
});
