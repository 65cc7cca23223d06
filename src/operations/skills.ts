import { listSkills } from '../compose.ts';
import { placeOf, userHome, waymarkHome } from '../settings/places.ts';
import type { Caller } from './caller.ts';

export type SkillListing = Awaited<ReturnType<typeof listSkills>>;

/** All the skills and commands that a run would find here, or those that best match the query. */
export function findSkills(query: string, { cwd, env }: Caller): Promise<SkillListing> {
  return listSkills({ ...placeOf(cwd), home: waymarkHome(env), userHome: userHome(env) }, query);
}
