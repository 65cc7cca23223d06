import { listPipelines, listSkills } from '../compose.ts';
import { placeOf, userHome, waymarkHome } from '../settings/places.ts';
import type { Caller } from './caller.ts';
import { shelfPlacesOf } from './prepare.ts';

export type SkillListing = Awaited<ReturnType<typeof listSkills>> & {
  readonly pipelines: Awaited<ReturnType<typeof listPipelines>>;
};

/** All that a run would find here to call by name, or what best matches the query. */
export async function findSkills(
  query: string,
  { cwd, env }: Caller,
  trustedOnce = false,
): Promise<SkillListing> {
  // What is wrong with config is for a run to tell. It is no reason to list nothing.
  const places = await shelfPlacesOf({ cwd, env }, trustedOnce).catch(() => ({
    ...placeOf(cwd),
    home: waymarkHome(env),
    userHome: userHome(env),
  }));
  const [found, all] = await Promise.all([listSkills(places, query), listPipelines(places)]);
  const taken = new Set([...found.skills, ...found.commands].map(({ name }) => name.toLowerCase()));
  const shown = all.filter(
    ({ name, description, path }) =>
      (path !== undefined || !taken.has(name)) &&
      `${name} ${description}`.toLowerCase().includes(query.toLowerCase()),
  );
  const faults = shown.flatMap(({ name, path = `/${name}`, problem }) =>
    problem ? { path, message: problem } : [],
  );
  const pipelines = shown.filter(({ problem }) => !problem);
  return { ...found, pipelines, problems: [...found.problems, ...faults] };
}
