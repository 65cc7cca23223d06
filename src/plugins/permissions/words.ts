/** Works out what the shell would make of a word, as far as that is known before it runs. */

import type { SyntaxNode, Word, WordPart } from 'unbash';
import { isKnown, UNKNOWN } from './wildcards.ts';

/** The value of `$NAME`, or the output of `$(command)`, by its text. */
export type Lookup = (expression: string) => string;

const MOST_FIELDS = 64;

/** The arguments that a word becomes. Globs are left as they are. */
export function fieldsOf(word: Word, lookup: Lookup): string[] {
  if (!word.parts) return [withHome(word.value, word, lookup)];
  let fields = [''];
  for (const part of word.parts) {
    const choices = choicesOf(part, lookup);
    if (fields.length * choices.length > MOST_FIELDS) return [UNKNOWN];
    fields = fields.flatMap((field) => choices.map((choice) => field + choice));
  }
  return fields.map((field) => withHome(field, word, lookup));
}

/** The text of an assignment's value or a here-document, which the shell doesn't split. */
export function textOf(parts: readonly WordPart[], lookup: Lookup): string {
  return parts.map((part) => partText(part, lookup)).join('');
}

export function valueOf(word: Word, lookup: Lookup): string {
  return withHome(word.parts ? textOf(word.parts, lookup) : word.value, word, lookup);
}

export function isGlob({ parts }: Word): boolean {
  return parts?.some(({ type }) => type === 'Glob' || type === 'ExtendedGlob') ?? false;
}

/** Splits the value of a bare `$NAME` into arguments, as the shell does. */
export function splitFields(word: Word, fields: readonly string[]): string[] {
  const [only, ...others] = word.parts ?? [];
  const isBare = others.length === 0 && only?.type.endsWith('Expansion');
  return isBare ? fields.flatMap((field) => field.split(/\s+/).filter(Boolean)) : [...fields];
}

/** Whether bash takes a value as code here, as `$((x))` does when x holds `a[$(command)]`. */
export function evaluatesValue(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'ArithmeticWord':
      return !/^\d+$/.test(node.value);
    case 'ArithmeticCommandExpansion':
    case 'Slice':
    case 'Transform':
      return true;
    case 'ParameterExpansion':
      return node.prefix === '!' || node.index !== undefined;
    case 'Assignment':
      return node.index !== undefined || node.value.type === 'ArrayValue';
    case 'TestUnary':
      return node.operator === '-v';
    case 'TestBinary':
      return /^-(eq|ne|[lg][te])$/.test(node.operator);
    default:
      return false;
  }
}

function choicesOf(part: WordPart, lookup: Lookup): string[] {
  if (part.type !== 'BraceExpansion') return [partText(part, lookup)];
  const inner = part.text.slice(1, -1);
  return inner.includes(',') && !/[{}$`'"\\]/.test(inner) ? inner.split(',') : [UNKNOWN];
}

function partText(part: WordPart, lookup: Lookup): string {
  switch (part.type) {
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
      return part.value;
    case 'AnsiCQuoted':
      return isKnown(part.value) ? part.value : UNKNOWN;
    case 'DoubleQuoted':
    case 'LocaleString':
      return textOf(part.parts, lookup);
    case 'SimpleExpansion':
    case 'CommandExpansion':
      return lookup(part.text);
    case 'ParameterExpansion':
      return part.text === `\${${part.parameter}}` ? lookup(`$${part.parameter}`) : UNKNOWN;
    default:
      return UNKNOWN;
  }
}

function withHome(value: string, { text }: Word, lookup: Lookup): string {
  if (/^~(\/|$)/.test(text)) return lookup('$HOME') + value.slice(1);
  if (/^~\+(\/|$)/.test(text)) return lookup('$PWD') + value.slice(2);
  return /^\w+=~\//.test(text) ? value.replace('~', () => lookup('$HOME')) : value;
}
