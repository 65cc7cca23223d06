/** Rust keeps tests beside the code, so only they are restored and the fix stays. */

import type { Restoration } from './manifests.ts';

interface Item {
  /** Such as `mod inner/mod tests`, which finds the item again in another version of the file. */
  readonly key: string;
  readonly isTest: boolean;
  readonly start: number;
  readonly end: number;
}

const OPAQUE = /\/\/.*|\/\*|\b[bc]?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.[^']{0,8}|[^'\\])'/gu;
const HEADER = /\b(mod|fn)\s+(\w+)/;
const TEST_MARK = /#\s*\[\s*(cfg\s*\(\s*(all\s*\(\s*)?test\b|(\w+::)*(rs)?test\b)/;

export function restoreRustTests(before: string, now: string): Restoration {
  const originals = itemsOf(before).filter(({ isTest }) => isTest);
  const textOf = ({ start, end }: Item): string => before.slice(start, end);
  const missing = new Set(originals);
  let restored = '';
  let position = 0;

  for (const item of itemsOf(now)) {
    const original = [...missing].find(({ key }) => key === item.key);
    if (!original || item.start < position) continue;
    missing.delete(original);
    restored += now.slice(position, item.start) + textOf(original);
    position = item.end;
  }
  restored += now.slice(position) + [...missing].map((item) => `\n${textOf(item)}\n`).join('');
  const lines = (text: string): string => text.replace(/\n+/g, '\n').trim();
  return { restored, current: now, isAll: lines(restored) === lines(before) };
}

/** Modules and functions with their attributes, in order. A test module counts as one item. */
function itemsOf(source: string): Item[] {
  const code = blanked(source);
  const items: Item[] = [];
  const scan = (from: number, to: number, parent: string): void => {
    for (let start = from; start < to; ) {
      const { body, end } = extentOf(code, start, to);
      const head = code.slice(start, body);
      const [, kind, name] = HEADER.exec(head) ?? [];
      const key = `${parent}/${kind} ${name}`;
      const isTest = TEST_MARK.test(head);
      const preamble = /^(\s|#!\[[^\]]*\])*/.exec(head)?.[0].length ?? 0;
      if (kind) items.push({ key, isTest, start: start + preamble, end });
      if (kind === 'mod' && !isTest) scan(body + 1, end - 1, key);
      start = end;
    }
  };
  scan(0, code.length, '');
  return items;
}

/** An item ends at its `;`, or at the brace that closes its body. */
function extentOf(code: string, start: number, limit: number): { body: number; end: number } {
  let depth = 0;
  let body: number | undefined;
  for (let index = start; index < limit; index++) {
    const sign = code.charAt(index);
    if (sign === '{' && depth === 0) body = index;
    if ('{[('.includes(sign)) depth++;
    else if ('}])'.includes(sign)) depth--;
    if (depth <= 0 && '};'.includes(sign)) return { body: body ?? index, end: index + 1 };
  }
  return { body: body ?? limit, end: limit };
}

/** The source with spaces for its comments and literals, whose braces mean nothing. */
function blanked(source: string): string {
  const opaque = new RegExp(OPAQUE);
  let code = '';
  for (let match = opaque.exec(source); match; match = opaque.exec(source)) {
    if (match[0] === '/*') opaque.lastIndex = endOfComment(source, match.index);
    code += source.slice(code.length, match.index) + ' '.repeat(opaque.lastIndex - match.index);
  }
  return code + source.slice(code.length);
}

/** Block comments nest. */
function endOfComment(source: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of source.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return start + index + 2;
  }
  return source.length;
}
