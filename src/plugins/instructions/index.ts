import type { Layout, Plugin } from '../../api.ts';
import { SEEN, sourcesOf } from './sources.ts';

/** AGENTS.md and its kin as standing background, and `@file` in what the user says. */
export const instructions =
  ({ layout }: { layout: Layout }): Plugin =>
  (host) => {
    host.system(async (run) => {
      const sources = sourcesOf(run, layout);
      if (sources.length === 0) return [];
      return (await import('./deliver.ts')).inHead(sources, run, layout);
    });

    host.beforeAsk(async (run) => {
      const sources = sourcesOf(run, layout);
      if (sources.length === 0 && !run.recall(SEEN)) return;
      await (await import('./deliver.ts')).atTail(sources, run, layout);
    });

    host.afterCall(async (run, touches) => (await import('./nested.ts')).enter(touches, run));

    host.reader({
      async read(words, run) {
        if (!words.includes('@')) return;
        await (await import('./attach.ts')).attachMentioned(words, run, layout);
      },
    });
  };
