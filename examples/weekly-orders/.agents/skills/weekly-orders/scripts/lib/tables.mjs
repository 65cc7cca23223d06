import { checkZone, formatDay, parseWeek } from './dates.mjs';
import { LABELS } from './labels.mjs';
import { change, coverage, projectsOf, weekFigures } from './metrics.mjs';
import { formatFixed } from './money.mjs';
import { readOrders } from './read-orders.mjs';
import { quoted, Refusal } from './refusal.mjs';
import { readText } from './text-file.mjs';

const CHOICES = {
  lang: Object.keys(LABELS),
  refunds: ['refund-week', 'order-week'],
  dates: ['dmy', 'mdy'],
  decimal: ['point', 'comma'],
};

/** Each metric, with its decimal places. */
const METRICS = { paid: 0, gross: 2, refunded: 2, net: 2, average: 2, cancelled: 0, unpaid: 0 };
const PER_PROJECT = ['paid', 'gross', 'refunded', 'net'];
const NONE = '-';

/** The report's tables, each a list of rows of texts, and the lines that were not counted. */
export function reportTables(request) {
  checkChoices(request);
  const monday = parseWeek(request.week, request.zone);
  const text = readText(request.source);
  try {
    return tablesOf(readOrders(text, request), monday, request);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(`${request.source}:\n${error.message}`);
  }
}

function checkChoices(request) {
  for (const [option, choices] of Object.entries(CHOICES)) {
    if (request[option] === undefined || choices.includes(request[option])) continue;
    throw new Refusal(
      `The ${option} option is ${choices.join(' or ')}, not ${quoted(request[option])}.`,
    );
  }
  if (request.zone !== undefined) checkZone(request.zone);
}

function tablesOf({ orders, duplicates, skipped, currency }, monday, request) {
  const words = LABELS[request.lang];
  const { first, last } = coverage(orders, monday);
  const projects = projectsOf(orders, request.project);
  const chosen = projects.flatMap((project) => project.orders);
  const now = weekFigures(chosen, monday, request.refunds);
  const before = first < monday ? weekFigures(chosen, monday - 7, request.refunds) : {};
  const basis = {
    ...request,
    project: request.project === undefined ? words.all : projects[0].name,
    period: span(monday, monday + 6),
    covers: span(first, last),
    currency,
    duplicates: String(duplicates.length),
  };
  const tables = [metricTable(now, before, words)];
  if (projects.length > 1) tables.push(projectTable(projects, monday, request));
  return { tables: [...tables, basisTable(basis, words)], duplicates, skipped };
}

function metricTable(now, before, words) {
  const rows = Object.keys(METRICS).map((metric) => [
    words[metric],
    figure(now, metric),
    figure(before, metric),
    percent(change(now[metric], before[metric])),
  ]);
  return [[words.metric, words.week, words.before, words.change], ...rows];
}

function projectTable(projects, monday, { lang, refunds }) {
  const rows = projects.map(({ name, orders }) => {
    const figures = weekFigures(orders, monday, refunds);
    return [name, ...PER_PROJECT.map((metric) => figure(figures, metric))];
  });
  return [['project', ...PER_PROJECT].map((key) => LABELS[lang][key]), ...rows];
}

/** Holds all that is needed to work the figures out again. */
function basisTable(basis, words) {
  const keys = [
    'source',
    'project',
    'period',
    'refunds',
    'zone',
    'dates',
    'decimal',
    'currency',
    'covers',
    'duplicates',
  ];
  const rows = keys.filter((key) => basis[key]).map((key) => [words[key], basis[key]]);
  return [[words.basis, words.value], ...rows];
}

const span = (first, last) => `${formatDay(first)} – ${formatDay(last)}`;

function figure(figures, metric) {
  return figures[metric] === undefined ? NONE : formatFixed(figures[metric], METRICS[metric]);
}

function percent(tenths) {
  if (tenths === undefined) return NONE;
  return `${tenths > 0n ? '+' : ''}${formatFixed(tenths, 1)}%`;
}
