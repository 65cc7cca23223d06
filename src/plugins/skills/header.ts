/** Reads front matter one key at a time, so that a fault in one, or in a foreign one, spoils no other. */

import * as z from 'zod/mini';
import { messageOf } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { evidence, list, text } from '../../machinery/shapes.ts';
import { fields, parseYaml } from '../../machinery/yaml-file.ts';
import { readDocument } from './document.ts';
import type { Header, Skill, Triggers } from './skill.ts';

const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;
const LONGEST_FRONT_MATTER = 64 * 1024;

const TEXT = z.optional(z.string());
const TEXTS = list(text);
const EVIDENCE = list(evidence);

/** Other harnesses write a plain list of words here. */
const TRIGGERS = z.pipe(
  z.transform((value): unknown =>
    Array.isArray(value) || typeof value === 'string' ? { words: value } : value,
  ),
  z.optional(fields({ paths: TEXTS, words: TEXTS, outputs: TEXTS })) as z.ZodMiniType<
    Triggers | undefined
  >,
);

const KEY = /^["']?([\w-]+)["']?[ \t]*[:：]/;

/** A comma inside braces belongs to the glob. */
const BETWEEN_GLOBS = /\s*,\s*(?![^{]*\})/;

/** Throws where the file is no skill at all. */
export function readHeader(path: string, kind: Skill['kind']): Header {
  const { front, body, isUnclosed } = readDocument(path);
  if (front.length > LONGEST_FRONT_MATTER) throw new Error('Its front matter is over 64 KB.');
  const matter = new FrontMatter(front, path);
  const stated = [matter.text('description'), matter.text('when_to_use')].join(' ').trim();
  if (stated === '' && body === '') throw new Error('It is empty.');

  const name = matter.text('name');
  const description = stated || firstParagraph(body);
  const triggers = triggersOf(matter);
  const problems = [...matter.faults.values()];
  const evidence = matter.value('evidence', EVIDENCE);
  if (isUnclosed) problems.push('Its front matter has no closing line of ---.');
  if (kind === 'skill' && stated === '') {
    problems.push(
      'It has no "description" between two lines of ---, so its first paragraph serves.',
    );
  }
  if (description.length > LONGEST_DESCRIPTION) {
    problems.push('Its description is cut at 1,024 characters.');
  }
  return {
    name: firstChars(name, LONGEST_NAME) || undefined,
    description: firstChars(description, LONGEST_DESCRIPTION),
    onlyFor: onlyFor(matter),
    triggers,
    evidence,
    makes: matter.text('makes') || undefined,
    badEvidence: matter.faults.get('evidence'),
    problems: problems.length > 0 ? problems : undefined,
  };
}

function triggersOf(matter: FrontMatter): Triggers | undefined {
  const triggers = matter.value('triggers', TRIGGERS);
  const paths = matter.value('paths', TEXTS)?.flatMap((globs) => globs.split(BETWEEN_GLOBS));
  return paths ? { ...triggers, paths: [...(triggers?.paths ?? []), ...paths] } : triggers;
}

function onlyFor(matter: FrontMatter): Header['onlyFor'] {
  if (/^(true|yes|on|1)$/i.test(matter.text('disable-model-invocation'))) return 'user';
  return /^(false|no|off|0)$/i.test(matter.text('user-invocable')) ? 'model' : undefined;
}

function firstParagraph(body: string): string {
  const prose = body.replace(/^(#.*|---+)$/gm, '').trim() || body;
  return oneLine(prose.split(/\n\s*\n/, 1)[0] ?? '');
}

function oneLine(words: string): string {
  return words.replace(/\s+/g, ' ').trim();
}

class FrontMatter {
  /** By key. */
  readonly faults = new Map<string, string>();
  /** Each key's lines, after as many empty ones as stand before them in the file. */
  readonly #blocks = new Map<string, string>();
  readonly #path: string;

  constructor(front: string, path: string) {
    this.#path = path;
    const indent = /^[ \t]*(?=["'\w])/m.exec(front)?.[0] ?? '';
    let key = '';
    for (const [index, whole] of front.trimEnd().split('\n').slice(0, -1).entries()) {
      const line = whole.startsWith(indent) ? whole.slice(indent.length) : whole;
      key = KEY.exec(line)?.[1]?.toLowerCase() ?? key;
      const before = this.#blocks.get(key) ?? '\n'.repeat(index);
      this.#blocks.set(key, `${before}${line.replace(KEY, `${key}: `)}\n`);
    }
  }

  value<Value>(key: string, shape: z.ZodMiniType<Value>): Value | undefined {
    try {
      return this.#parse(key, shape);
    } catch (error) {
      this.faults.set(key, messageOf(error));
      return undefined;
    }
  }

  /** What YAML refuses, such as an unquoted colon, is taken as it is written. */
  text(key: string): string {
    try {
      return oneLine(this.#parse(key, TEXT) ?? '');
    } catch {
      return oneLine(this.#blocks.get(key) ?? '').replace(/^[\w-]+: ?([|>][+-]? )?/, '');
    }
  }

  #parse<Value>(key: string, shape: z.ZodMiniType<Value>): Value | undefined {
    const block = this.#blocks.get(key);
    if (block === undefined) return undefined;
    return parseYaml(block, this.#path, fields({ [key]: shape }))[key] as Value;
  }
}
