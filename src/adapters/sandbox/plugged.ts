import { mergeGrants } from '../../core/boundaries.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import type { PluginSandbox } from '../../core/plugin-ports.ts';
import { isWithin } from '../../machinery/disk.ts';
import type { Backend, Limits } from './options.ts';

/** A plugin's sandbox. Where it fails, the command doesn't run. */
export function pluggedBackend(sandbox: PluginSandbox, limits: () => Limits): Backend {
  return {
    name: sandbox.name,
    mounts: false,
    async wrap(launch, { copy, grant }, access) {
      const { layout, readOnly, hidden, credentials, redacted } = access;
      const { network = [], services = [] } = mergeGrants([limits(), grant]);
      const writable = copy ? [copy] : access.writable;
      const home = writable.some((path) => isWithin(layout.home, path)) ? [] : [layout.home];
      const secret = [...hidden, ...credentials, ...redacted.keys(), ...home];
      try {
        const argv = await sandbox.wrap(
          { argv: [...launch.argv], cwd: launch.cwd, env: { ...launch.env } },
          structuredClone({ writable, readOnly, hidden: secret, network, services }),
        );
        const [program, ...rest] = Array.isArray(argv) ? argv : [];
        if (![program, ...rest].every((word) => typeof word === 'string'))
          throw new Error('Its "wrap" must give a program and its arguments, as a list of texts.');
        return { ...launch, argv: [program, ...rest] };
      } catch (error) {
        const message = `The sandbox "${sandbox.name}" failed, so the command was not run: ${messageOf(error)}`;
        throw new ToolError('sandbox_failed', message, { suggestion: 'Tell the user.' });
      }
    },
    close: async () => undefined,
  };
}
