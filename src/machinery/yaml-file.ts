/** The one reader of YAML that users write. Every complaint names the file, the line and the fix. */

import {
  type Document,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from 'yaml';
import * as z from 'zod/mini';
import { InputError, messageOf } from '../core/errors.ts';
import { nearest } from './nearest.ts';

type Issue = z.core.$ZodIssue;
type Path = readonly PropertyKey[];

const MOST_PROBLEMS = 10;

const EXPECTED: Readonly<Record<string, string>> = {
  string: 'text (put it in quotes if it holds ": " or begins with a bracket)',
  object: 'keys and values',
  record: 'keys and values',
  array: 'a list',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

/** An object that knows its keys, so that a wrong one can be answered with the nearest. */
export function fields<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodMiniObject<Shape, z.core.$strict> {
  const keys = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const key = issue.keys[0] ?? '';
      return `unknown key "${key}". Did you mean "${nearest(key, keys)}"? The keys here are ${keys.join(', ')}.`;
    },
  });
}

/** `name` is how complaints refer to the file. */
export function parseYaml<Value>(text: string, name: string, schema: z.ZodMiniType<Value>): Value {
  const lines = new LineCounter();
  const document = parseDocument(text, {
    lineCounter: lines,
    prettyErrors: false,
    logLevel: 'error',
    merge: true,
  });
  const at = (offset: number): string => `${name}:${lines.linePos(offset).line}`;

  const fault = document.errors[0] ?? document.warnings[0];
  if (fault)
    throw new InputError(
      `${at(fault.pos[0])}: ${fault.message.replace(/; please use.*/, '')}. ${hintFor(fault.code)}`.trim(),
    );

  // Unquoted, a glob such as *.md reads as an alias, and "issue #12" loses its number to a comment.
  visit(document, {
    Scalar(_key, { type, comment, range }) {
      if (type !== 'PLAIN' || !/^\d/.test(comment ?? '')) return;
      throw new InputError(
        `${at(range?.[0] ?? 0)}: "#${comment}" would be lost as a comment. Put quotes around the whole text.`,
      );
    },
    Alias(_key, alias) {
      if (alias.resolve(document)) return;
      throw new InputError(`${at(alias.range?.[0] ?? 0)}: put quotes around "*${alias.source}".`);
    },
  });

  let parsed = schema.safeParse(valueOf(document, name));
  if (!parsed.success && keepAsText(document, parsed.error.issues)) {
    parsed = schema.safeParse(valueOf(document, name));
  }
  if (parsed.success) return parsed.data;

  // A misspelt key explains the missing one, so it comes first.
  const issues = parsed.error.issues.toSorted((a, b) => rank(a) - rank(b));
  const problems = issues.slice(0, MOST_PROBLEMS).map((issue) => {
    const path =
      issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0] ?? ''] : issue.path;
    const { offset, isExact } = locate(document, path);
    return `${at(offset)}: ${explain(issue, isExact)}`;
  });
  throw new InputError(problems.join('\n'));
}

/** A key with nothing after it counts as absent. */
function valueOf(document: Document, name: string): unknown {
  try {
    return document.toJS({ reviver: (_key, value) => value ?? undefined }) ?? {};
  } catch (error) {
    throw new InputError(`${name}:1: ${messageOf(error)}. ${hintFor('')}`);
  }
}

/** Where text is wanted, `true` is a command and `1.10` is not 1.1. Returns whether any was found. */
function keepAsText(document: Document, issues: readonly Issue[]): boolean {
  let found = false;
  for (const issue of issues) {
    if (issue.code !== 'invalid_type' || issue.expected !== 'string') continue;
    const { node } = locate(document, issue.path);
    if (!isScalar(node) || !['number', 'boolean'].includes(typeof node.value)) continue;
    node.value = node.source;
    found = true;
  }
  return found;
}

/** The deepest node on a path. The path may go further, where a key is missing. */
function locate(
  document: Document,
  path: Path,
): { node: unknown; offset: number; isExact: boolean } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    if (isMap(node)) {
      // One value may stand where a list is expected, and the path then has an index too many.
      if (typeof key === 'number') continue;
      const pair = node.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
      if (!pair) return { node, offset, isExact: false };
      offset = (pair.key as Node).range?.[0] ?? offset;
      node = pair.value;
    } else if (isSeq(node) && typeof key === 'number') {
      node = node.items[key];
      offset = (node as Node | undefined)?.range?.[0] ?? offset;
    }
  }
  return { node, offset, isExact: node !== null && !(isScalar(node) && node.value === null) };
}

function explain(issue: Issue, isPresent: boolean): string {
  const key = issue.path.findLast((part) => typeof part === 'string');
  const subject = key === undefined ? 'the file' : `"${key}"`;
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.message;
    case 'invalid_type':
      if (!isPresent) return `${subject} is required.`;
      if (key === 'evidence')
        return 'each item of "evidence" must name its kind, as in "- run: npm test".';
      return `${subject} must be ${EXPECTED[issue.expected] ?? issue.expected}.`;
    case 'invalid_value':
      return `${subject} must be one of ${issue.values.join(', ')}.`;
    default:
      return `${subject} ${issue.message}`;
  }
}

function rank({ code }: Issue): number {
  return code === 'unrecognized_keys' ? 0 : 1;
}

function hintFor(code: string): string {
  if (code === 'TAB_AS_INDENT') return 'Indent with spaces.';
  if (code === 'DUPLICATE_KEY') return 'Keep one of them.';
  if (code === 'MULTIPLE_DOCS') return 'Remove the second "---".';
  return 'Check the indentation, and put quotes around text that holds ": " or begins with * ! & @ or a bracket.';
}
