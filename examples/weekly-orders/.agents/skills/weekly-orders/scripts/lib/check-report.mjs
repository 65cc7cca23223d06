import { LABELS } from './labels.mjs';
import { readMarkdown } from './markdown.mjs';
import { quoted, Refusal } from './refusal.mjs';
import { reportTables } from './tables.mjs';

const DATES = /\d{4}-W\d\d?|\d{4}[-/]\d\d?[-/]\d\d?|\d+ ?[年月日号]|第 ?\d+ ?周|\bweek \d+/gi;
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*';
const DAYS = String.raw`(?<![\d.,])\d\d?(?:[-–]\d\d?)?(?![.,]?\d)`;
const NAMED_DATES = new RegExp(`${DAYS}(?:st|nd|rd|th)? ${MONTH}|${MONTH} ${DAYS}`, 'g');
const LIST_NUMBER = /^(?:#+ )?\d+[.)、](?!\d)/;

/** A number that is not part of a name such as A-1001, with any word that scales it. */
const FIGURE = /(?<![A-Za-z\d_#]|[A-Za-z\d]-)\d+(?:[,.]\d+)*(?: ?[%万亿千]|[kKM]\b)?/g;

/** Works the figures out again from the report's own basis. Gives `{ problems, request }`. */
export function checkReport(document) {
  const { tables, prose } = readMarkdown(document);
  const request = requestOf(tables);
  const expected = reportTables(request).tables;
  const isExpected = ([head]) => expected.some(([[corner]]) => corner === head.cells[0]);
  const otherRows = tables.filter((table) => !isExpected(table)).flat();
  const text = [
    ...prose,
    ...otherRows.map(({ line, cells }) => ({ line, text: cells.join(' | ') })),
  ];
  const problems = [
    ...expected.flatMap((table) => tableProblems(table, tables)),
    ...textProblems(text, expected),
  ];
  return { problems, request };
}

function requestOf(tables) {
  for (const [lang, words] of Object.entries(LABELS)) {
    const basis = tables.find(([head]) => head.cells[0] === words.basis);
    const value = (key) => basis?.find(({ cells }) => cells[0] === words[key])?.cells[1];
    if (!['source', 'project', 'period', 'refunds'].every(value)) continue;
    const given = ['source', 'refunds', 'zone', 'dates', 'decimal'].map((key) => [key, value(key)]);
    const project = value('project') === words.all ? undefined : value('project');
    return { ...Object.fromEntries(given), lang, project, week: value('period').slice(0, 10) };
  }
  throw new Refusal(
    'The report lacks its basis table. Copy in every table that `sum` prints, unchanged.',
  );
}

function tableProblems(expected, tables) {
  const [head] = expected;
  const found = tables.filter(([{ cells }]) => cells[0] === head[0]).flat();
  if (found.length === 0) return [`The table ${quoted(head[0])} is missing. Copy it from \`sum\`.`];
  const missing = expected.filter(([label]) => !found.some(({ cells }) => cells[0] === label));
  return [
    ...missing.map((row) => `This row is missing: | ${row.join(' | ')} |`),
    ...found.flatMap((row) => rowProblems(row, expected)),
  ];
}

function rowProblems({ line, cells }, expected) {
  const right = expected.find(([label]) => label === cells[0]);
  if (!right || cells.length !== right.length) {
    return [`line ${line}: the row ${quoted(cells[0])} is not as \`sum\` prints it.`];
  }
  return right.flatMap((value, column) => {
    if (plain(cells[column]) === plain(value)) return [];
    const place = `line ${line}: ${right[0]} (${expected[0][column]})`;
    return [`${place} is ${quoted(cells[column])}, but the orders give ${quoted(value)}.`];
  });
}

/** Every number in the text must be in a table too. Which one it stands for is not checked. */
function textProblems(lines, tables) {
  const cells = tables.flat(2);
  const known = new Set(cells.flatMap(figuresIn).map(plain));
  for (const cell of cells) for (const [year] of cell.matchAll(/\d{4}(?=-\d\d-)/g)) known.add(year);
  return lines.flatMap(({ line, text }) => {
    if (text.includes('{{')) return [`line ${line}: fill in ${quoted(text)}.`];
    const unknown = figuresIn(text.replace(LIST_NUMBER, '')).filter(
      (figure) => !known.has(plain(figure)),
    );
    const fix = 'Use a figure exactly as the tables give it, or leave it out.';
    return unknown.map((figure) => `line ${line}: ${figure} is not in the tables. ${fix}`);
  });
}

function figuresIn(text) {
  // A Chinese comma, or a currency's code, must not join the number beside it.
  const spaced = text.replace(/，|\b[A-Z]{3}(?=\d)/g, ' ').normalize('NFKC');
  return spaced.replace(DATES, ' ').replace(NAMED_DATES, ' ').match(FIGURE) ?? [];
}

/** 1,200.50 and 1200.5 are the same figure. */
function plain(text) {
  const ungrouped = text.replace(/,(?=\d{3}(?!\d))|^\+| /g, '');
  return ungrouped.replace(/(\.\d*?)0+(?=%?$)/, '$1').replace(/\.(?=%?$)/, '');
}
