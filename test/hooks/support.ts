import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch.ts';
import { world } from '../support/world.ts';

/** Appends what it is given to a log in the home. */
export const LOG = 'cat >> "$HOME/heard"';

export const on = (matcher, ...handlers) => ({
  matcher,
  hooks: handlers.map((one) => (typeof one === 'string' ? { type: 'command', command: one } : one)),
});

export const printing = (answer) => `echo '${JSON.stringify(answer)}'`;
export const deciding = (hookSpecificOutput) => printing({ hookSpecificOutput });

/** A world whose user has these hooks. */
export async function hooked(hooks, options) {
  const w = await world(options);
  writeFiles(w.home, { '.claude/settings.json': JSON.stringify({ hooks }) });
  const log = join(w.home, 'heard');
  const lines = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
  return {
    ...w,
    heard: () => lines().map((line) => JSON.parse(line)),
    /** The messages of the latest request, as one text. */
    sent: () => JSON.stringify(w.requests.at(-1).body.messages),
  };
}
