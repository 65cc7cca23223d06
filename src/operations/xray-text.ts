/** The x-ray in 80 columns. Each kind has a letter, so that it reads without colour. */

import { type Block, KINDS, type Kind, tokensIn } from '../core/blocks.ts';
import { count, describeCost, describeUsage } from '../core/limits.ts';
import { attentionLine, blocksOf, type Request } from '../core/xray.ts';
import { type Colour, harmless, type Paint } from '../machinery/terminal-text.ts';
import type { RunXray } from './xray.ts';

const COLUMNS = 80;
const BAR = 42;
const MOST_ROWS = 20;
const MOST_BLOCKS = 8;

const MARKS: Readonly<Record<Kind, readonly [string, Colour]>> = {
  system: ['S', 'dim'],
  tools: ['T', 'dim'],
  instructions: ['I', 'bold'],
  skills: ['K', 'bold'],
  user: ['U', 'green'],
  assistant: ['A', 'bold'],
  calls: ['C', 'red'],
  results: ['R', 'yellow'],
  notes: ['N', 'dim'],
};

export function describeXray(xray: RunXray, shown: Request, paint: Paint): string {
  const { run, task, requests, usage } = xray;
  const heading = [
    paint('bold', fitted(`run ${run} · ${task}`)),
    fitted(`${count(requests.length, 'request')} · ${describeUsage(usage)}`),
    ...describeAsides(xray),
  ];
  const parts = [heading, overview(xray, paint), detail(xray, shown, paint)];
  return parts.map((lines) => lines.join('\n')).join('\n\n');
}

function describeAsides({ asides }: RunXray): string[] {
  return [...Map.groupBy(asides, ({ purpose }) => purpose)].map(([purpose, all]) => {
    const more = count(all.length, 'more request');
    return fitted(`That includes ${more} for ${purpose}: ${describeCost(costOf(all))}`);
  });
}

/** In a long run a row stands for several requests: their largest, and their whole cost. */
function overview(xray: RunXray, paint: Paint): string[] {
  const { requests } = xray;
  const size = Math.ceil(requests.length / MOST_ROWS);
  const rows = Map.groupBy(requests, (_, index) => Math.floor(index / size));
  const full = largestOf(requests).tokens;
  const lines = [...rows.values()].flatMap((row) => {
    const largest = largestOf(row);
    const steps = [...new Set([row[0]?.step, row.at(-1)?.step])].join('-');
    const cached = share(sum(row, 'cached'), sum(row, 'tokens'));
    const cost = costOf(row);
    const figures = columns(
      steps,
      largest.tokens,
      cached,
      cost === null ? '?' : describeCost(cost),
    );
    return [...warnings(row, paint), `${figures}  ${bar(xray, largest, full, ' ', paint)}`];
  });
  const header = columns('request', size > 1 ? 'largest' : 'tokens', 'cached', 'cost');
  return [paint('dim', `${header}  a full bar is ${full} tokens`), ...lines].map((line) =>
    line.trimEnd(),
  );
}

function warnings(row: readonly Request[], paint: Paint): string[] {
  const names = [
    ['prefixBreak', 'prefix broken'],
    ['cacheMiss', 'cache missed'],
  ] as const;
  return names.flatMap(([field, name]) => {
    const [first, ...others] = row.filter((request) => request[field] !== null);
    if (!first) return [];
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    return paint('yellow', fitted(`! ${name} at ${first.step}${more}: ${first[field]}`));
  });
}

function detail(xray: RunXray, request: Request, paint: Paint): string[] {
  const { step, model, tokens, cached, output, cost, window } = request;
  const blocks = blocksOf(xray, request);
  const line = ({ kind, tokens: part }: Omit<Block, 'label'>): string =>
    `${String(part).padStart(9)} ${share(part, tokens).padStart(4)}  ${MARKS[kind][0]} `;
  const largest = blocks.toSorted((a, b) => b.tokens - a.tokens).slice(0, MOST_BLOCKS);
  const attention = attentionLine(window);
  const filled = `${share(tokens, window)} of ${window} tokens`;
  return [
    paint('bold', fitted(`Request ${step} · ${model}`)),
    describeUsage({ input: tokens, cached, output, cost }),
    ...warnings([request], paint),
    `[${bar(xray, request, Math.max(window, tokens), '·', paint)}] ${filled}`,
    paint('dim', `| marks ${attention} tokens, where attention starts to suffer (a rule of thumb)`),
    '',
    ...byKind(blocks).map((total) => line(total) + total.kind),
    '',
    paint('bold', 'Largest blocks'),
    ...largest.map((block) => fitted(line(block) + block.label)),
  ];
}

/** `full` tokens fill the bar. */
function bar(xray: RunXray, request: Request, full: number, free: string, paint: Paint): string {
  const cellAt = (tokens: number): number => Math.round((BAR * tokens) / full);
  const cells: string[] = Array(BAR).fill(free);
  let used = 0;
  for (const { kind, tokens } of byKind(blocksOf(xray, request))) {
    const [letter, colour] = MARKS[kind];
    cells.fill(paint(colour, letter), cellAt(used), cellAt(used + tokens));
    used += tokens;
  }
  const attention = attentionLine(request.window);
  if (attention <= full) cells[Math.min(cellAt(attention), BAR - 1)] = '|';
  return cells.join('');
}

function byKind(blocks: readonly Block[]): Omit<Block, 'label'>[] {
  const totals = KINDS.map((kind) => ({
    kind,
    tokens: tokensIn(blocks.filter((block) => block.kind === kind)),
  }));
  return totals.filter(({ tokens }) => tokens > 0);
}

function columns(steps: string, tokens: number | string, cached: string, cost: string): string {
  return steps.padStart(11) + String(tokens).padStart(9) + cached.padStart(7) + cost.padStart(9);
}

function largestOf(requests: readonly Request[]): Request {
  return requests.reduce((largest, one) => (one.tokens > largest.tokens ? one : largest));
}

function sum(requests: readonly Request[], field: 'tokens' | 'cached'): number {
  return requests.reduce((total, request) => total + request[field], 0);
}

function costOf(all: readonly { readonly cost: number | null }[]): number | null {
  if (all.some(({ cost }) => cost === null)) return null;
  return all.reduce((total, { cost }) => total + (cost ?? 0), 0);
}

function share(part: number, whole: number): string {
  return `${Math.round((100 * part) / (whole || 1))}%`;
}

/** Cuts a line to the terminal's width. Chinese characters and emoji take two columns. */
function fitted(text: string): string {
  let line = '';
  let width = 0;
  for (const character of harmless(text.replace(/\s/g, ' '))) {
    width += /[\u1100-\u115f\u2300-\u{10ffff}]/u.test(character) ? 2 : 1;
    if (width >= COLUMNS) return `${line}…`;
    line += character;
  }
  return line;
}
