/** Reads `/name input`. */

import { existsSync } from 'node:fs';
import { InputError } from '../../api.ts';
import { nearest } from '../../machinery/nearest.ts';
import type { Catalog } from './catalog.ts';
import type { Skill } from './skill.ts';

const SLASH = /^\/(\S{1,200})/;

/** A name ends at a space, or where a script without spaces goes on, as in `/review帮我看看`. */
const END_OF_NAME = /(?=[\u2e80-\uffff])|$/g;

export interface Call {
  readonly name: string;
  readonly skill?: Skill;
  readonly input?: string;
}

export function callOf(words: string, catalog: Catalog): Call {
  const [, name = ''] = SLASH.exec(words) ?? [];
  for (const { index } of [...name.matchAll(END_OF_NAME)].reverse()) {
    const skill = index > 0 && catalog.named(name.slice(0, index));
    if (skill) return { name, skill, input: words.slice(1 + index).trim() };
  }
  return { name };
}

export function checkCall(words: string, catalog: Catalog, others: readonly string[]): void {
  const { name, skill } = callOf(words, catalog);
  if (skill?.onlyFor === 'model') {
    throw new InputError(
      `Only the model loads /${skill.name}: ${skill.path} sets user-invocable: false.`,
    );
  }
  if (skill || !looksLikeName(name)) return;
  const nearestSkill = catalog.nearest(name, 'user')?.name ?? [];
  const meant = nearest(name, [nearestSkill, others].flat());
  const guess = meant ? ` Did you mean /${meant}?` : '';
  throw new InputError(
    `There is no skill or command /${name}.${guess} \`waymark skills\` lists them, with any problem. ` +
      'If this is a plain task, begin it with another word.',
  );
}

/** `/etc/hosts is what?` and `/tmp满了` are about paths. */
function looksLikeName(word: string): boolean {
  if (!/^[\p{L}\p{N}_:-]+$/u.test(word)) return false;
  const [start] = /^[\w-]+/.exec(word) ?? [word];
  return !existsSync(`/${start}`);
}
