// A day is its number since 1970-01-01, so that weeks are plain arithmetic.
import { quoted, Refusal } from './refusal.mjs';

const DAY = 86_400_000;
const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );

const WEEKDAY =
  /\(?(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|(?:星期|周)[一二三四五六日天])\)?/i;
const TIME =
  /[T ,]+(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::[0-5]\d(?:[.,]\d+)?)? ?(?<half>[AP]M)? ?(?<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const UNAMBIGUOUS = [
  /^(?<year>\d{4}) ?[-/.年] ?(?<month>\d\d?) ?[-/.月] ?(?<day>\d\d?) ?[日号]?$/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th)?[-. ]+(?<month>[a-z]{3,})[-., ]+(?<year>\d{4})$/i,
  /^(?<month>[a-z]{3,})[. ]+(?<day>\d\d?)(?:st|nd|rd|th)?[, ]+(?<year>\d{4})$/i,
  /^(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4})$/,
];
const YEAR_LAST = /^(\d\d?)[-/](\d\d?)[-/](\d{4})(?!\d)/;

/** "dmy" or "mdy", if dates such as 25/03/2026 show one of them and none shows the other. */
export function dateOrderOf(dates) {
  const parts = dates.map((text) => YEAR_LAST.exec(text)).filter(Boolean);
  const dayFirst = parts.some(([, first]) => Number(first) > 12);
  const monthFirst = parts.some(([, , second]) => Number(second) > 12);
  if (dayFirst === monthFirst) return undefined;
  return dayFirst ? 'dmy' : 'mdy';
}

/** A time without an offset is the shop's own, and leaves the day as it is written. */
export function parseDay(text, { dates, zone }) {
  const plain = text.replace(WEEKDAY, '').replace(/ +/g, ' ').trim();
  const time = TIME.exec(plain);
  const day = dayOf(dateParts(plain.slice(0, time?.index), dates));
  if (!time?.groups.offset) return day;
  if (!zone) {
    throw new Refusal(
      "has a time zone, so its day depends on the shop's. Pass that, as in --zone Asia/Shanghai.",
    );
  }
  return dayInZone(day * DAY + minutesInUtc(time.groups) * 60_000, zone);
}

function dateParts(text, order) {
  const known = UNAMBIGUOUS.find((pattern) => pattern.test(text));
  if (known) return known.exec(text).groups;
  const [whole, first, second, year] = YEAR_LAST.exec(text) ?? [];
  if (whole !== text)
    throw new Refusal('is not a date with a four-digit year. Write it as 2026-03-09.');
  if (!order && first !== second) {
    throw new Refusal('could start with the day or the month. Pass --dates dmy or --dates mdy.');
  }
  return order === 'dmy'
    ? { year, month: second, day: first }
    : { year, month: first, day: second };
}

function dayOf({ year, month, day }) {
  const named = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase()));
  const index = named === -1 ? Number(month) - 1 : named;
  const date = new Date(Date.UTC(Number(year), index, Number(day)));
  if (date.getUTCMonth() !== index || Number(year) < 1970) {
    throw new Refusal('is not a day in the calendar. Correct it.');
  }
  return date.getTime() / DAY;
}

function minutesInUtc({ hour, minute, half, offset }) {
  const afternoon = half?.toUpperCase() === 'PM' ? 12 : 0;
  const hours = half ? (Number(hour) % 12) + afternoon : Number(hour);
  const [, sign, offsetHours = 0, offsetMinutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  const ahead = Number(offsetHours) * 60 + Number(offsetMinutes);
  return hours * 60 + Number(minute) + (sign === '-' ? ahead : -ahead);
}

const calendars = new Map();

function dayInZone(instant, timeZone) {
  if (!calendars.has(timeZone))
    calendars.set(timeZone, new Intl.DateTimeFormat('en-US', { timeZone }));
  const parts = calendars.get(timeZone).formatToParts(instant);
  return dayOf(Object.fromEntries(parts.map(({ type, value }) => [type, value])));
}

export function checkZone(zone) {
  try {
    dayInZone(Date.now(), zone);
  } catch {
    throw new Refusal(`${quoted(zone)} is not a time zone. Name one such as Asia/Shanghai or UTC.`);
  }
}

export const formatDay = (day) => new Date(day * DAY).toISOString().slice(0, 10);

/** Day 0 was a Thursday. */
export const mondayOf = (day) => day - ((day + 3) % 7);

/** The Monday of "this", "last", an ISO week such as 2026-W11, or the week that holds a date. */
export function parseWeek(text, zone) {
  if (text === 'this') return mondayOf(dayInZone(Date.now(), zone));
  if (text === 'last') return parseWeek('this', zone) - 7;
  const [, year, week] = /^(\d{4})-?W(\d\d?)$/i.exec(text) ?? [];
  try {
    return year ? isoWeek(year, Number(week)) : mondayOf(parseDay(text, { zone }));
  } catch {
    throw new Refusal(`${quoted(text)} is not a week. Use this, last, 2026-W11 or 2026-03-09.`);
  }
}

/** Week 1 holds 4 January, and a week belongs to the year of its Thursday. */
function isoWeek(year, week) {
  const monday = mondayOf(dayOf({ year, month: '1', day: '4' })) + (week - 1) * 7;
  if (!formatDay(monday + 3).startsWith(year)) throw new RangeError('The year has no such week.');
  return monday;
}
