import { type Layout, PLAN, type Plugin, ToolError, tokensOf } from '../../api.ts';
import { excerpt } from '../../machinery/excerpt.ts';

/** Tokens. The plan is in every context, and is said again within one. */
const LONGEST_PLAN = 800;

export const compaction =
  ({ layout: { outputs } }: { layout: Layout }): Plugin =>
  (host) => {
    host.compactor({
      shorten: (text, tokens) => excerpt(text, tokens, outputs),
      reseed: async (past, run) => (await import('./seed.ts')).reseed(past, run, outputs),
      summarise: async (past, run) => (await import('./summary.ts')).summariseForHandoff(past, run),
      recover: async (contexts) => (await import('./transcript.ts')).rebuild(contexts, outputs),
    });

    host.tool<{ text: string }>({
      name: 'plan',
      description:
        'In long work, replace your short list of steps, decisions and open items. It survives compaction.',
      permission: 'read-only',
      input: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
      async run({ text }, { keep, window }) {
        const over = tokensOf(text) / Math.min(LONGEST_PLAN, window / 16);
        if (over > 1) {
          throw new ToolError('too_long', 'The plan is too long, so the one before it stands.', {
            suggestion: `Keep it under ${Math.floor(text.length / over)} characters.`,
          });
        }
        await keep(PLAN, text.trim() || undefined);
        return 'Kept. The user sees it, and it outlasts this context.';
      },
    });
  };
