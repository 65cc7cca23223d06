import type { Plugin } from '../../api.ts';
import type { McpOptions } from './options.ts';

export type { McpOptions, Site, Source } from './options.ts';

/** Whether the words call for a server's prompt. */
export const callsPrompt = (words: string): boolean => /^\/mcp__\S+__/.test(words);

/** The tools, resources and prompts of MCP servers. Where none is named, nothing else loads. */
export const mcp =
  (options: McpOptions): Plugin =>
  async (host) => {
    const servers =
      options.sources.length > 0 ? await (await import('./plugin.ts')).offer(options, host) : [];
    const load = (): Promise<typeof import('./prompts.ts')> => import('./prompts.ts');
    host.reader({
      async check(words) {
        if (callsPrompt(words)) await (await load()).promptIn(words, servers);
      },
      async read(words, run) {
        if (!callsPrompt(words)) return;
        const { promptIn, tellPrompt } = await load();
        await tellPrompt(await promptIn(words, servers), run);
      },
    });
  };
