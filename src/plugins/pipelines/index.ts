import type { Layout, Plugin } from '../../api.ts';
import type { Plan } from './plan.ts';
import type { Listed, Places } from './shelf.ts';
import { ACTIVE, PIPELINE, type PipelinesOptions, WITHOUT_MODEL } from './wiring.ts';

/** Stages with gates. Nothing loads until words begin with a slash. See docs/pipelines.md. */
export const pipelines =
  (options: PipelinesOptions): Plugin =>
  (host) => {
    let material: string | undefined;
    let isGrantedAnew = false;
    host.listen(({ event }) => {
      if (event.type === 'user.said') material = event.material;
      if (event.type === 'run.resumed') isGrantedAnew = event.regrant;
    });

    host.reader({
      async check(words, tools) {
        if (words.startsWith('/')) await (await import('./start.ts')).check(words, tools, options);
      },
      async read(words, run) {
        if (!words.startsWith('/') && !run.recall(ACTIVE)) return;
        await (await import('./start.ts')).hear(words, material, options, run);
      },
    });

    host.director({
      name: PIPELINE,
      async step(brief, run) {
        const { advance } = await import('./director.ts');
        const triesAgain = isGrantedAnew;
        isGrantedAnew = false;
        return advance(brief as unknown as Plan, run, options, triesAgain);
      },
    });
    host.director({
      name: WITHOUT_MODEL,
      step: async (brief, run) => (await import('./program.ts')).standIn(brief, run),
    });
  };

export async function listPipelines(places: Places): Promise<Listed[]> {
  return (await import('./shelf.ts')).listing(places);
}

/** `called` is the one that the words start, if any. */
export async function pipelinesFor(
  words: string,
  options: PipelinesOptions,
): Promise<{ names: string[]; called?: string }> {
  const { callOf, shelved } = await import('./shelf.ts');
  const names = shelved(options.layout).map(({ name }) => name);
  return { names, called: (await callOf(words, options))?.source.name };
}

export async function isProgramsAlone(words: string, layout: Layout): Promise<boolean> {
  const { callOf, readPipeline } = await import('./shelf.ts');
  const called = await callOf(words, { layout, skillFor: async () => undefined });
  const { stages = [] } = called ? await readPipeline(called.source, layout) : {};
  const all = stages.flatMap((entry) => ('parallel' in entry ? entry.parallel : entry));
  const hasJudge = all.some(({ evidence }) => evidence?.some(({ kind }) => kind === 'judge'));
  return all.length > 0 && all.every(({ run }) => run !== undefined) && !hasJudge;
}
