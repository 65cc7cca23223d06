import * as z from 'zod/mini';
import { messageOf } from '../core/errors.ts';
import { fields, parseYaml } from './yaml-file.ts';

const TEXT = z.optional(z.string());
const KEY = /^["']?([\w-]+)["']?[ \t]*[:：]/;

export function oneLine(words: string): string {
  return words.replace(/\s+/g, ' ').trim();
}

/** Reads one key at a time, so that a fault in one, or in a foreign one, spoils no other. */
export class FrontMatter {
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
