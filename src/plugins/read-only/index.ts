import { type Attempt, allow, deny, type Plugin, type RunContext } from '../../api.ts';

export interface Options {
  readonly applies: boolean;
  /** Absolute paths of the files that may be written all the same, such as a plan. */
  readonly except?: readonly string[];
  readonly effectOf: (command: string) => Promise<'none' | 'some' | 'unknown'>;
}

const INSTEAD = 'Use read, grep, glob and commands that only read. Say what should change.';

/** Refuses all but reads. A denial beats every other ruling, so no rule or autonomy lifts it. */
export const readOnly =
  ({ applies, except = [], effectOf }: Options): Plugin =>
  (host) => {
    if (!applies) return;
    const refusal = (what: string) => deny(`This run is read-only, and ${what}.`, INSTEAD);

    host.guard((attempt, run) => {
      const { kind, target, permission, aliased } = attempt;
      if (kind === 'read' && permission === 'read-only') return allow();
      if (kind === 'write' && !aliased && except.includes(target)) return allow();
      if (kind !== 'exec')
        return refusal(`may not ${kind === 'send' ? 'send' : 'change'} anything`);
      return isHarmless(attempt, run, effectOf).then((harmless) =>
        harmless ? allow() : refusal('this command could change something'),
      );
    });
  };

async function isHarmless(
  { target, input }: Attempt,
  { shell, boundaries }: RunContext,
  effectOf: Options['effectOf'],
): Promise<boolean> {
  const asksForHosts = Array.isArray(input.network) && input.network.length > 0;
  if (input.unsandboxed || asksForHosts || shell.name === 'powershell') return false;
  const effect = await effectOf(target);
  if (effect !== 'unknown') return effect === 'none';
  // The sandbox keeps an unknown program from the files, but not from a host that is open to it.
  const isCutOff = boundaries.network.length + boundaries.services.length === 0;
  return isCutOff && (await shell.sandbox()) !== undefined;
}
