/** What a skill's front matter says. */

import * as z from 'zod/mini';
import { firstChars } from '../../machinery/clip.ts';
import { readDocument } from '../../machinery/front-matter.ts';
import { FrontMatter, oneLine } from '../../machinery/front-matter-keys.ts';
import { evidence, list, text } from '../../machinery/shapes.ts';
import { fields } from '../../machinery/yaml-file.ts';
import type { Header, Skill, Triggers } from './skill.ts';

const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;
const LONGEST_FRONT_MATTER = 64 * 1024;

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
