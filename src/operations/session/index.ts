import { NO_USAGE } from '../../core/messages.ts';
import type { StartOptions } from '../../settings/options.ts';
import type { Front, Session, Standing } from './types.ts';

export type * from './types.ts';

/** Milliseconds that the host gets to draw its prompt, before the engine loads. */
const HEAD_START = 40;

/** Returns at once. The first message starts a run with these options; `task` is not used. */
export function openSession(options: StartOptions, front: Front): Session {
  const blank: Standing = {
    model: options.model,
    autonomy: options.autonomy ?? 'guarded',
    usage: NO_USAGE,
    busy: false,
    unsent: [],
  };
  let loaded: Session | undefined;
  let loading: Promise<Session> | undefined;
  const load = (): Promise<Session> =>
    (loading ??= import('./desk.ts').then(({ Desk }) => (loaded = new Desk(options, front))));
  const warming = setTimeout(() => void load(), HEAD_START).unref();

  return {
    get standing() {
      return loaded?.standing ?? blank;
    },
    submit: async (words, when) => (loaded ?? (await load())).submit(words, when),
    interrupt: async () => (await (loaded ?? (await loading))?.interrupt()) ?? [],
    open: async (run) => (loaded ?? (await load())).open(run),
    askAgain: async () => loaded?.askAgain(),
    commands: async () => (await load()).commands(),
    async close() {
      clearTimeout(warming);
      await (await loading)?.close();
    },
  };
}
