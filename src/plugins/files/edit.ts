import { type RunContext, ToolError } from '../../api.ts';
import { detectFormat, sizeInWords } from '../../machinery/encoding.ts';
import { ambiguous, noMatch } from './candidates.ts';
import { type Change, textOf } from './change.ts';
import { codecFor, encodeOrRefuse } from './codec.ts';
import { keepLineEnds, lineEndAt } from './line-ends.ts';
import { matchesOf, type Span } from './matches.ts';
import { loadToChange, MAX_CHANGED_BYTES } from './stamps.ts';
import { notFound, notText, type Target } from './target.ts';

export interface EditInput {
  readonly path: string;
  readonly old_string: string;
  readonly new_string: string;
  readonly replace_all?: boolean;
}

const MAX_MATCHES = 200_000;

export async function planEdit(
  input: EditInput,
  target: Target,
  context: RunContext,
): Promise<Change> {
  const { name } = target;
  checkStrings(input);
  const before = loadToChange(target, context);
  if (!before) throw notFound(target, context);
  const format = detectFormat(before);
  if (!format) throw notText(name);

  const codec = await codecFor(format.encoding, before);
  const units = codec.unitsOf(before.subarray(format.bom));
  const matches = [...matchesOf(units, input.old_string, codec).take(MAX_MATCHES + 1)];
  const [first] = matches;
  if (!first) throw noMatch(name, textOf(before, format), input.old_string);
  if (matches.length > MAX_MATCHES) throw tooMuch(name, `match over ${MAX_MATCHES} times`);
  if (matches.length > 1 && !input.replace_all) {
    const lines = matches.map(({ line }) => line);
    throw ambiguous(name, textOf(before, format), lines);
  }

  const spans = withoutOverlaps(matches);
  const replacement = encodeOrRefuse(codec, input.new_string, name);
  if (spans.length * replacement.length > MAX_CHANGED_BYTES) {
    throw tooMuch(name, `write over ${sizeInWords(MAX_CHANGED_BYTES)}`);
  }
  const after = Buffer.concat([
    before.subarray(0, format.bom),
    codec.bytesOf(replaced(units, spans, replacement)),
    // A UTF-16 file that was cut short ends in half a unit.
    before.subarray(format.bom + units.length * codec.bytesPerUnit),
  ]);

  const place = spans.length === 1 ? `at line ${first.line}` : `in ${spans.length} places`;
  return { target, before, after, format, report: `Edited ${name} ${place}.` };
}

function checkStrings(input: EditInput): void {
  if (input.old_string === '') {
    throw new ToolError('invalid_arguments', 'old_string is empty.', {
      suggestion: 'Give the text to replace. To create or fill a file, use write.',
      where: 'old_string',
    });
  }
  if (input.old_string === input.new_string) {
    throw new ToolError('no_change', 'old_string and new_string are the same.', {
      suggestion: 'Put the changed text in new_string.',
      where: 'new_string',
    });
  }
}

function tooMuch(name: string, deed: string): ToolError {
  return new ToolError('too_large', `The edit would ${deed}.`, {
    suggestion: 'Use a longer old_string, or change the file with bash.',
    where: name,
  });
}

function withoutOverlaps(matches: readonly Span[]): Span[] {
  const spans: Span[] = [];
  for (const match of matches) {
    if (match.start >= (spans.at(-1)?.end ?? 0)) spans.push(match);
  }
  return spans;
}

function replaced(units: string, spans: readonly Span[], replacement: string): string {
  let result = '';
  let position = 0;
  let lineEnd = '\n';
  let lastLine = 0;
  // In a file without LF every line ends alike, and looking again would cost a whole pass.
  const mayBeMixed = units.includes('\n');
  for (const { start, end, line } of spans) {
    if (lastLine === 0 || (mayBeMixed && line > lastLine)) lineEnd = lineEndAt(units, start);
    lastLine = line;
    result += units.slice(position, start);
    result += keepLineEnds(units.slice(start, end), replacement, lineEnd);
    position = end;
  }
  return result + units.slice(position);
}
