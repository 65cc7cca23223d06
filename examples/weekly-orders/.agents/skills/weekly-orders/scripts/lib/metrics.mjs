// The rules of references/metrics.md, and nothing else.
import { formatDay, mondayOf } from './dates.mjs';
import { divide } from './money.mjs';
import { wasPaid } from './order-row.mjs';
import { quoted, Refusal } from './refusal.mjs';

const total = (orders, field) => orders.reduce((sum, order) => sum + order[field], 0n);

/** Counts and cents, all BigInt. `refunds` is "refund-week" or "order-week". */
export function weekFigures(orders, monday, refunds) {
  const inWeek = (day) => day >= monday && day < monday + 7;
  const placed = orders.filter((order) => inWeek(order.day));
  const count = (status) => BigInt(placed.filter((order) => order.status === status).length);
  const paid = placed.filter(wasPaid);
  const returned =
    refunds === 'order-week' ? paid : orders.filter((order) => inWeek(order.refundDay));
  const gross = total(paid, 'amount');
  const refunded = total(returned, 'refund');
  return {
    paid: BigInt(paid.length),
    gross,
    refunded,
    net: gross - refunded,
    average: paid.length > 0 ? divide(gross, BigInt(paid.length)) : undefined,
    cancelled: count('cancelled'),
    unpaid: count('unpaid'),
  };
}

/** In tenths of a percent. There is no change from nothing, or from a loss. */
export function change(now, before) {
  if (now === undefined || !(before > 0n)) return undefined;
  return divide((now - before) * 1000n, before);
}

/** The first and last day of any order. A week outside them is unknown, not empty. */
export function coverage(orders, monday) {
  const days = orders.map((order) => order.day).sort((a, b) => a - b);
  const [first, last] = [days[0], days.at(-1)];
  if (monday < mondayOf(first) || monday > last) {
    const span = `its orders run from ${formatDay(first)} to ${formatDay(last)}`;
    throw new Refusal(
      `nothing is known of the week of ${formatDay(monday)}: ${span}. Get a newer export, or name another week.`,
    );
  }
  return { first, last };
}

/** "A", "a", "Project A" and "A 项目" are one project. */
function projectKey(name) {
  const short = name.normalize('NFKC').replace(/^project\b|\bproject$|^项目|项目$/gi, '');
  return (short || name).toLowerCase().replaceAll(' ', '');
}

/** `{ name, orders }` for each project, or only for the one that is wanted. */
export function projectsOf(orders, wanted) {
  const groups = new Map();
  for (const order of orders) {
    const key = projectKey(order.project);
    if (!groups.has(key)) groups.set(key, { name: order.project, orders: [] });
    groups.get(key).orders.push(order);
  }
  const all = [...groups.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'));
  if (wanted === undefined) return all;
  if (groups.has(projectKey(wanted))) return [groups.get(projectKey(wanted))];
  const names = all.slice(0, 20).map(({ name }) => quoted(name));
  throw new Refusal(
    `no order is of the project ${quoted(wanted)}. Name one of ${names.join(', ')}.`,
  );
}
