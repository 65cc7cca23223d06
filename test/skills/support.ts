import { call } from '../support/world.ts';

export const useSkill = (name) => call('skill', { name });

/** The files of one skill. `front` holds further lines of front matter. */
export function skill(
  name,
  { description = `About ${name}.`, front = '', body, files = {}, shelf = '.agents' } = {},
) {
  const text = `---\nname: ${name}\ndescription: ${description}\n${front}\n---\n${body ?? `Steps of ${name}.`}\n`;
  const all = Object.entries({ 'SKILL.md': text, ...files });
  return Object.fromEntries(
    all.map(([path, content]) => [`${shelf}/skills/${name}/${path}`, content]),
  );
}

export const occurrences = (text, part) => text.split(part).length - 1;
