// Money is a BigInt of cents from the moment that it is read.
import { Refusal } from './refusal.mjs';

const SIGN = /US\$|HK\$|[$€£¥元]|人民币|(?<![A-Z])[A-Z]{3}(?![A-Z])/g;
const CURRENCIES = {
  元: 'CNY',
  人民币: 'CNY',
  RMB: 'CNY',
  US$: 'USD',
  HK$: 'HKD',
  '€': 'EUR',
  '£': 'GBP',
};
const SHARED_SIGNS = {
  '¥': ['CNY', 'JPY'],
  $: ['USD', 'HKD', 'CAD', 'AUD', 'NZD', 'SGD', 'TWD', 'MXN'],
};

const SPELLINGS = {
  point: /^(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  comma: /^(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?$/,
};

const SCIENTIFIC = /^(\d)(?:[.,](\d+))?E\+?(\d+)$/i;
const OUTER_SIGNS = new RegExp(`^(?:(?:${SIGN.source}) ?)+|(?:${SIGN.source})$`, 'g');

const unsigned = (text) => text.replace(OUTER_SIGNS, '').trim();
const fittingMarks = (text) => Object.keys(SPELLINGS).filter((mark) => SPELLINGS[mark].test(text));

/** The decimal mark that the amounts agree on. One such as 1,234 shows nothing by itself. */
export function decimalMarkOf(amounts) {
  const fits = amounts.map((text) => fittingMarks(unsigned(text)));
  const shown = new Set(fits.filter((marks) => marks.length === 1).flat());
  return shown.size > 1 ? 'mixed' : [...shown][0];
}

export function parseCents(text, mark) {
  const digits = unsigned(text);
  if (/^[-−(].*\d|\d-$/.test(digits)) {
    throw new Refusal(
      "is negative. Write a refund as a positive figure in its order's refund column.",
    );
  }
  if (SCIENTIFIC.test(digits)) return parseCents(writtenOut(digits), 'point');
  const [, whole, fraction = ''] = SPELLINGS[markFor(digits, mark)].exec(digits);
  if (/[1-9]/.test(fraction.slice(2)))
    throw new Refusal('has a part of a cent. Round it to two decimals.');
  return BigInt(whole.replace(/\D/g, '') + fraction.padEnd(2, '0').slice(0, 2));
}

/** 1.04530E+03 still has its cents, and 1.05E+03 may have lost them. */
function writtenOut(scientific) {
  const [, first, rest = '', exponent] = SCIENTIFIC.exec(scientific);
  const shift = Number(exponent);
  if (rest.length >= shift + 2) return `${first}${rest.slice(0, shift)}.${rest.slice(shift)}`;
  throw new Refusal('may have been rounded by a spreadsheet. Export it with two decimals.');
}

function markFor(digits, mark) {
  const fits = digits ? fittingMarks(digits) : [];
  if (fits.length === 0) throw new Refusal('is not an amount. Write it as 1234.50.');
  if (!/[.,]/.test(digits)) return 'point';
  if (fits.includes(mark)) return mark;
  if (mark in SPELLINGS) {
    throw new Refusal(`does not have a decimal ${mark}. Write every amount the same way.`);
  }
  const cause =
    mark === 'mixed' ? 'is in a file that mixes decimal marks' : 'can be read in two ways';
  throw new Refusal(`${cause}. Pass --decimal point or --decimal comma.`);
}

/** The currencies that a text names, as codes where the sign allows only one. */
export function currenciesIn(text) {
  return (text.match(SIGN) ?? []).map((sign) => CURRENCIES[sign] ?? sign);
}

export function sameCurrency(a, b) {
  return a === b || SHARED_SIGNS[a]?.includes(b) || SHARED_SIGNS[b]?.includes(a);
}

/** Halves round away from zero. The divisor is positive. */
export function divide(amount, divisor) {
  if (amount < 0n) return -divide(-amount, divisor);
  return (2n * amount + divisor) / (2n * divisor);
}

/** 123450n with two places is "1,234.50". */
export function formatFixed(units, places) {
  if (units < 0n) return `-${formatFixed(-units, places)}`;
  const scale = 10n ** BigInt(places);
  const whole = (units / scale).toLocaleString('en-US');
  return places === 0 ? whole : `${whole}.${String(units % scale).padStart(places, '0')}`;
}
