/** The project's skills, for a harness that doesn't read their folders. */

import { dirname } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { nearest } from '../../machinery/nearest.ts';
import { isInside, resolvePath } from '../../machinery/paths.ts';
import type { Caller } from '../../operations/caller.ts';
import { findSkills, type SkillListing } from '../../operations/skills.ts';
import type { CallContext, Tool } from '../../runtime/tool.ts';

const MOST_LISTED = 50;

export function skillTools(caller: Caller, isTrusted: boolean): Tool[] {
  const find = async (query: string, run: CallContext): Promise<SkillListing['skills']> =>
    (await findSkills(query, caller, isTrusted)).skills.filter(
      ({ onlyFor, path }) => onlyFor !== 'user' && run.mayRead(resolvePath(run.cwd, path)),
    );

  const search: Tool<{ query?: string }> = {
    name: 'search_skills',
    description: "Find this project's skills: written know-how for a kind of task. Best first.",
    input: { type: 'object', properties: { query: { type: 'string' } } },
    permission: 'read-only',
    async run({ query = '' }, run) {
      const skills = await find(query.trim(), run);
      const lines = skills.slice(0, MOST_LISTED).map((one) => `${one.name}: ${one.description}`);
      if (skills.length > MOST_LISTED)
        lines.push(`And ${skills.length - MOST_LISTED} more. Give a query.`);
      return lines.join('\n') || 'No skill matches.';
    },
  };

  const read: Tool<{ name: string; file?: string }> = {
    name: 'read_skill',
    description: "Read a skill's instructions, or a file of its folder that they name.",
    input: {
      type: 'object',
      properties: { name: { type: 'string' }, file: { type: 'string' } },
      required: ['name'],
    },
    permission: 'read-only',
    async run({ name, file }, run) {
      const path = resolvePath(run.cwd, pathOf(name, await find('', run)));
      if (!file) return `The skill's folder is ${dirname(path)}\n\n${readUserText(path)}`;
      const wanted = resolvePath(dirname(path), file);
      if (isInside(dirname(path), wanted) && run.mayRead(wanted)) return readUserText(wanted);
      throw new ToolError('permission_denied', `${file} may not be read as a part of this skill.`, {
        suggestion: "Give a path within the skill's folder.",
      });
    },
  };
  // The runtime checks input against the schema.
  return [search, read] as unknown as Tool<JsonObject>[];
}

function pathOf(name: string, skills: SkillListing['skills']): string {
  const skill = skills.find((one) => one.name.toLowerCase() === name.toLowerCase());
  if (skill) return skill.path;
  const meant = nearest(
    name.slice(0, 100),
    skills.map((one) => one.name),
  );
  throw new ToolError('not_found', `There is no skill "${name.slice(0, 100)}".`, {
    suggestion: `${meant ? `Did you mean ${meant}? ` : ''}search_skills lists them.`,
  });
}
