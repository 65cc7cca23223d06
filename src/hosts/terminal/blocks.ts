/** How each finished thing looks. Whatever a model, a tool or a file wrote passes `harmless` here. */

import type { Answer, CallResult } from '../../core/events.ts';
import { gistOf } from '../../core/gist.ts';
import type { Json } from '../../core/json.ts';
import { count } from '../../core/limits.ts';
import type { Result } from '../../core/result.ts';
import { harmless, type Paint } from '../cli/output.ts';
import { oneLine } from '../cli/status-line.ts';
import { describeDetails, describeStatus } from '../cli/verdict.ts';
import type { Block } from './screen.ts';
import { accent, bold, cut, dim, green, hang, red, type Style, wrap, yellow } from './style.ts';

export interface Call {
  readonly tool: string;
  readonly input: Json;
}

/** Lines that are shown before a block is expanded. */
const SHOWN = { words: 12, diff: 16, output: 3 };

/** The person's own doing, and so no failure. */
const UNRUN: Readonly<Record<string, string>> = { skipped: 'skipped', denied_by_user: 'denied' };

export const paint: Paint = (colour, text) => ({ bold, dim, red, green, yellow })[colour](text);

export function plain(text: string, style: Style = (line) => line): Block {
  return (width) => wrap(harmless(text).trimEnd(), width).map(style);
}

/** For text that is painted, and so already harmless. */
export function painted(text: string): Block {
  return (width) => wrap(text, width);
}

export function words(text: string, images = 0): Block {
  const attached = images > 0 ? [dim(`  with ${count(images, 'image')}`)] : [];
  return (width, isExpanded) => {
    const lines = harmless(text).split('\n');
    const shown = isExpanded ? lines : firstOf(lines, SHOWN.words);
    return [...hang(accent('› '), shown.map(bold).join('\n'), width), ...attached];
  };
}

export function answer({ approved, text }: Answer): Block {
  if (approved === undefined) return words(text ?? '');
  return plain(`  ↳ ${approved ? 'allowed' : 'denied'}${text ? `: ${text}` : ''}`, dim);
}

export function thought(text: string): Block {
  return (width, isExpanded) => (isExpanded ? plain(text, dim)(width, true) : []);
}

export function titleOf({ tool, input }: Call): string {
  return `${bold(oneLine(tool))} ${oneLine(gistOf(input), 300)}`;
}

export function unfinishedCall(call: Call, why: string): Block {
  const note = ` · ${why}`;
  return (width) => [cut(`${dim('○')} ${titleOf(call)}`, width - note.length) + dim(note)];
}

/** `isSeen`: the person has just approved this very diff. */
export function settledCall(call: Call, result: CallResult, isSeen: boolean): Block {
  const why = UNRUN[result.error ?? ''];
  if (why) return unfinishedCall(call, why);
  const mark = result.error ? red('✗ ') : green('● ');
  const output = (): string[] => harmless(result.text).trimEnd().split('\n');

  function whole(width: number): string[] {
    const title = `${bold(oneLine(call.tool))} ${harmless(gistOf(call.input))}`;
    const body = result.display
      ? diffLines(result.display, width)
      : output().flatMap((line) => hang('  ', line, width));
    return [...hang(mark, title, width), ...body];
  }

  function compact(width: number): string[] {
    const title = (note: string): string =>
      cut(mark + titleOf(call), width - note.length) + dim(note);
    if (result.error) {
      const message = /^message: ([^]*)/m.exec(result.text)?.[1] ?? result.error;
      const [first = '', ...rest] = message.trimEnd().split('\n');
      const tail = call.tool === 'bash' ? tailOf(rest, width) : [];
      return [title(''), ...hang('  ', yellow(oneLine(first, 300)), width), ...tail];
    }
    if (result.display) {
      const diff = isSeen ? [] : firstOf(diffLines(result.display, width), SHOWN.diff, '  ');
      return [title(''), ...diff];
    }
    const lines = output();
    if (call.tool !== 'bash') return [title(` · ${count(lines.length, 'line')}`)];
    const tail = tailOf(lines, width);
    return [title(lines.length > tail.length ? ` · ${lines.length} lines` : ''), ...tail];
  }

  return (width, isExpanded) => (isExpanded ? whole(width) : compact(width));
}

/** A unified diff, without the two lines that name the file. */
export function diffLines(diff: string, width: number): string[] {
  const styles: Record<string, Style> = { '+': green, '-': red, ' ': (line) => line };
  const lines = harmless(diff.replace(/^--- .*\n\+\+\+ .*\n/, '')).split('\n');
  return lines.flatMap((line) => {
    const sign = line.charAt(0);
    const style = styles[sign];
    return style
      ? hang(`  ${sign}`, line.slice(1), width).map(style)
      : hang('  ', line, width).map(dim);
  });
}

export function verdict(result: Result): Block {
  const details = describeDetails(result, paint);
  const proposals = result.proposed.map((command) => `  To check it: /check ${harmless(command)}`);
  if (result.status === 'answered' && details.length === 0)
    return painted([dim('unverified'), ...proposals].join('\n'));
  const next = result.waiting ? [dim('  Press Enter to see what it waits for.')] : [];
  return painted([describeStatus(result, paint), ...details, ...proposals, ...next].join('\n'));
}

export function tailOf(lines: readonly string[], width: number): string[] {
  return lines
    .filter((line) => line.trim() !== '')
    .slice(-SHOWN.output)
    .map((line) => dim(cut(`  ${oneLine(line, 300)}`, width)));
}

function firstOf(lines: string[], most: number, indent = ''): string[] {
  if (lines.length <= most + 1) return lines;
  return [...lines.slice(0, most), dim(`${indent}… ${lines.length - most} more lines (Ctrl+O)`)];
}
