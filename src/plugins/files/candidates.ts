/** What to show the model when `old_string` matches nowhere, or in several places. */

import { distance } from 'fastest-levenshtein';
import { ToolError } from '../../api.ts';
import { headOf } from '../../machinery/encoding.ts';
import { levelled } from './matches.ts';

const SHOWN_MATCHES = 5;
const SHOWN_CANDIDATES = 3;
const SHOWN_LINES = 12;
const LINE_LENGTH = 200;
/** These bound the time that a miss costs in a huge file. */
const COMPARED_LINES = 50_000;
const COMPARED_PROBES = 4;
const LEAST_LIKENESS = 0.4;

export function ambiguous(name: string, text: string, matchLines: readonly number[]): ToolError {
  const shown = [...new Set(matchLines)].slice(0, SHOWN_MATCHES);
  const lines = levelled(text).split('\n', (shown.at(-1) ?? 0) + 1);
  const places = shown.map((line) => excerpt(lines, Math.max(0, line - 2), line + 1));
  const message = `old_string occurs ${matchLines.length} times in ${name}, first at lines ${shown.join(', ')}:`;
  return new ToolError('ambiguous_match', `${message}\n${places.join('\n--\n')}`, {
    suggestion: 'Add nearby lines to old_string so that it occurs once, or set replace_all.',
    where: name,
  });
}

export function noMatch(name: string, text: string, wanted: string): ToolError {
  const lines = levelled(text).split('\n', COMPARED_LINES);
  const probes = levelled(wanted).trim().split('\n');
  const length = Math.min(probes.length, SHOWN_LINES);
  const places = nearest(lines, probes).map((start) => excerpt(lines, start, start + length));
  const near = places.length > 0 ? ` The nearest text:\n${places.join('\n--\n')}` : '';
  const isNumbered = probes.every((probe) => /^\d+(\t|$)/.test(probe));
  return new ToolError('no_match', `old_string does not occur in ${name}.${near}`, {
    suggestion: isNumbered
      ? 'Leave the line numbers out of old_string.'
      : 'Copy the text exactly, spaces and tabs included. Read the file if you are not sure.',
    where: name,
  });
}

/** Where the blocks start that are most like `probes`, judged by the longest of those. */
function nearest(lines: readonly string[], probes: readonly string[]): number[] {
  const plain = lines.map(simplified);
  const telling = probes
    .map((probe, offset) => ({ probe: simplified(probe), offset }))
    .sort((a, b) => b.probe.length - a.probe.length)
    .slice(0, COMPARED_PROBES);
  const ranked = plain
    .map((_, start) => {
      const scores = telling.map(({ probe, offset }) => likeness(probe, plain[start + offset]));
      return { start, score: scores.reduce((a, b) => a + b) / scores.length };
    })
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score);

  const starts: number[] = [];
  for (const { start } of ranked) {
    if (starts.every((other) => Math.abs(other - start) >= probes.length)) starts.push(start);
    if (starts.length === SHOWN_CANDIDATES) break;
  }
  return starts;
}

function simplified(line: string): string {
  return line.slice(0, LINE_LENGTH).replace(/\s+/g, '').toLowerCase();
}

/** From 0 to 1. The probe may be only a part of the line, so the line's extra length costs little. */
function likeness(probe: string, line = ''): number {
  if (probe === '') return 0;
  const extra = Math.max(0, line.length - probe.length);
  const missing = (distance(probe, line) - extra) / probe.length;
  return 1 - missing - (0.4 * extra) / (extra + probe.length);
}

function excerpt(lines: readonly string[], from: number, to: number): string {
  const cut = (line: string) =>
    line.length > LINE_LENGTH ? `${headOf(line, LINE_LENGTH)}…` : line;
  return lines
    .slice(from, to)
    .map((line, index) => `${from + index + 1}\t${cut(line)}`)
    .join('\n');
}
