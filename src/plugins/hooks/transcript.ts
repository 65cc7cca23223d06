import type { RunContext } from '../../api.ts';

/** What the user and the model have said, one message a line, as Claude Code's hooks expect it. */
export async function transcriptOf(run: RunContext): Promise<string> {
  const lines: string[] = [];
  for (const { at, event } of await run.journalOf(run.id)) {
    const add = (role: string, content: unknown): void => {
      const line = { type: role, timestamp: new Date(at), message: { role, content } };
      lines.push(`${JSON.stringify(line)}\n`);
    };
    if (event.type === 'user.said') add('user', run.mask(event.text));
    if (event.type !== 'model.replied') continue;
    const texts = event.reply.parts.filter((part) => part.type === 'text');
    const blocks = texts.map(({ type, text }) => ({ type, text: run.mask(text) }));
    if (blocks.length > 0) add('assistant', blocks);
  }
  return lines.join('');
}
