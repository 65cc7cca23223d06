import { ModelError, messageOf } from '../../core/errors.ts';
import type { Model } from '../../core/ports.ts';

export interface Fallback {
  readonly name: string;
  /** Called only when it is needed. */
  open(): Promise<Model>;
}

/** Once the primary is out of reach the fallback stays, since each switch loses the prompt cache. */
export function withFallback(primary: Model, fallback: Fallback): Model {
  let successor: Promise<Model> | undefined;

  return {
    async ask(prompt, asking) {
      if (successor) return (await successor).ask(prompt, asking);
      try {
        return await primary.ask(prompt, asking);
      } catch (error) {
        if (asking.signal.aborted || !isOutOfReach(error)) throw error;
        asking.onProgress?.({ type: 'retry', reason: error.message, delay: 0 });
        asking.onProgress?.({
          type: 'notice',
          text: `Switching to the fallback, ${fallback.name}.`,
        });
        successor ??= fallback.open().catch((reason: unknown) => {
          successor = undefined;
          const message = `${error.message} The fallback could not start: ${messageOf(reason)}`;
          throw new ModelError(error.kind, message, error.facts);
        });
        return (await successor).ask(prompt, asking);
      }
    },

    async close() {
      await primary.close?.();
      const opened = await successor?.catch(() => undefined);
      await opened?.close?.();
    },
  };
}

/** A wrong key, name or request is for the user to fix, and a fallback would hide it. */
function isOutOfReach(error: unknown): error is ModelError {
  const mistakes = ['auth', 'bad_request', 'context_overflow', 'model_not_found'];
  return error instanceof ModelError && !mistakes.includes(error.kind);
}
