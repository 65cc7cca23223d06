import { clip } from './clip.ts';

/** Characters. */
const BUDGET = 6000;
const LONGEST_LINE = 400;
const LINES = { before: 2, after: 14, tail: 15 };

/** Lines that test runners and compilers write where something failed. */
const SURE_SIGN =
  /^\W{0,8}(not ok|FAIL(ED|URE)?\b|ERROR\b|E {3}|Traceback|panic\b|error(\[\w+\]| TS\d+)?:)|[✖✗✘×●] |\w(Error|Exception)\b[:[ ]|: error\b|panicked at|^_{3,} .+ _{3,}$|^\s*\d+\) /;
const FAINT_SIGN = /\b(fail(ed|ure|ing|s)?|errors?|assert(ion)?|expected|fatal)\b|失败|错误/i;
const PASSING = /^\W{0,8}(ok\b|PASS(ED)?\b|[✓✔√])|\bPASSED\b|\.\.\. ok$/;

/** Reduces a long output to the places where it failed, and its closing summary. */
export function failingPart(output: string, budget: number = BUDGET): string {
  if (output.length <= budget) return output.trim();
  const lines = output.trimEnd().split('\n');
  const kept = new Set<number>();
  let room = budget;
  const keep = (index: number): void => {
    const line = lines[index];
    if (line === undefined || kept.has(index) || room <= 0) return;
    kept.add(index);
    room -= Math.min(line.length, LONGEST_LINE) + 1;
  };

  for (let back = 1; back <= LINES.tail && room > budget * 0.7; back++) keep(lines.length - back);
  for (const sign of [SURE_SIGN, FAINT_SIGN]) {
    for (let index = 0; index < lines.length && room > 0; index++) {
      const line = lines[index]?.slice(0, LONGEST_LINE) ?? '';
      if (!sign.test(line) || PASSING.test(line)) continue;
      keep(index);
      for (let near = index - LINES.before; near <= index + LINES.after; near++) {
        if (!PASSING.test(lines[near]?.slice(0, LONGEST_LINE) ?? '')) keep(near);
      }
    }
  }
  return withGaps(
    lines,
    [...kept].toSorted((a, b) => a - b),
  );
}

function withGaps(lines: readonly string[], indexes: readonly number[]): string {
  return indexes
    .map((index, position) => {
      const gap = index - (indexes[position - 1] ?? -1) - 1;
      const line = clip(lines[index] ?? '', LONGEST_LINE);
      return gap > 0 ? `[${gap} lines left out]\n${line}` : line;
    })
    .join('\n');
}
