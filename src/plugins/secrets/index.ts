import { allow, deny, type Plugin } from '../../api.ts';

/**
 * The model sees `[secret:NAME]` where a secret stands. Writing that back would destroy the real
 * value, so it is refused.
 */
export const keepSecrets =
  (names: () => readonly string[]): Plugin =>
  (host) => {
    host.guard(({ kind, input }) => {
      const written = kind === 'write' || kind === 'exec' ? JSON.stringify(input) : '';
      const name =
        written.includes('[secret:') && names().find((one) => written.includes(`[secret:${one}]`));
      if (!name) return allow();
      return deny(
        `[secret:${name}] stands for a value that you are not shown. Writing it would replace the real one.`,
        'Leave the lines with a secret as they are, and use edit on the others. No command gets the value for it.',
      );
    });
  };
