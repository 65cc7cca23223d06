import type { Layout, Plugin } from '../../api.ts';
import { shelvesOf } from '../../machinery/shelves.ts';
import type { Listing } from './catalog.ts';
import type { Library, SkillInput } from './library.ts';
import type { Shelf, Skill, SkillsOptions } from './skill.ts';

type Places = Omit<Layout, 'outputs'>;

/** Skills and prompt commands. Where there are none, nothing else loads. See docs/skills.md. */
export const skills =
  (options: SkillsOptions): Plugin =>
  (host) => {
    const shelves = (): Shelf[] => shelvesOf(options.layout, 'skill', 'command');
    let library: Promise<Library> | undefined;
    const open = (): Promise<Library> =>
      (library ??= import('./library.ts').then(({ Library }) => Library.open(options, shelves)));
    const hasAny = shelves().length > 0;

    host.tool<SkillInput>({
      name: 'skill',
      description: "Load a skill's instructions by name, or search for skills by query.",
      permission: 'read-only',
      // A small model takes it for a search engine.
      listed: hasAny,
      input: {
        type: 'object',
        properties: { name: { type: 'string' }, query: { type: 'string' } },
      },
      run: async (input, context) => (await open()).answer(input, context),
    });
    host.reader({
      check: async (words) => (words.startsWith('/') ? (await open()).check(words) : undefined),
      read: async (words, run) => (hasAny ? (await open()).read(words, run) : undefined),
    });
    // The run may have deleted the last skill before this process took it up.
    host.audit(async (run) =>
      run.recall('skills.outset') ? (await open()).audit(run) : undefined,
    );
    if (!hasAny) return;
    host.beforeAsk(async (run) => (await open()).adoptAwaited(run));
    host.system(async (run) => (await open()).sections(run));
    let hasWorked = false;
    host.listen(({ event }) => {
      if (event.type === 'call.settled') hasWorked = event.result.error === undefined;
    });
    host.afterCall(async (run, touches) => (await open()).afterCall(touches, hasWorked, run));
  };

export async function listSkills(places: Places, query?: string): Promise<Listing> {
  const { Catalog } = await import('./catalog.ts');
  return (await Catalog.read(shelvesOf(places, 'skill', 'command'), places.home)).listing(query);
}

/** The skill or prompt command that `/name input` calls for. */
export async function skillFor(words: string, places: Places): Promise<Skill | undefined> {
  const shelves = shelvesOf(places, 'skill', 'command');
  if (shelves.length === 0) return undefined;
  const [{ Catalog }, { callOf }] = await Promise.all([
    import('./catalog.ts'),
    import('./slash.ts'),
  ]);
  return callOf(words, await Catalog.read(shelves, places.home)).skill;
}
