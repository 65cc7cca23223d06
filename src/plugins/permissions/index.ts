import type { Boundaries, Grant, Layout, Plugin } from '../../api.ts';
import type { Rules } from '../../machinery/rules.ts';
import type { Assessment } from './assessment.ts';
import { ruleOnCall } from './calls.ts';
import { placesOf } from './places.ts';
import { NO_RULES, type Policy } from './policy.ts';

export interface PermissionsOptions {
  readonly layout: Layout;
  readonly env: Policy['env'];
  readonly rules: Rules;
  /** Of the run's role. */
  readonly scopes?: readonly (readonly string[])[];
}

/** Decides, from the run's autonomy and the user's rules, which calls run, wait or are refused. */
export const permissions =
  ({ layout, env, rules, scopes = [] }: PermissionsOptions): Plugin =>
  async (host) => {
    // A read must be ruled on without a promise, so the matchers can't wait for their first use.
    const hasRules = rules.allow.length + rules.ask.length + rules.deny.length > 0;
    const rulebook = hasRules
      ? (await import('./rulebook.ts')).openRulebook(rules, layout.workspace)
      : NO_RULES;
    const policy: Policy = { layout, env, rulebook, places: placesOf(layout) };

    for (const scope of scopes) host.guard((await import('./scope.ts')).keepWithin(scope, policy));
    host.guard((attempt, run) =>
      attempt.kind === 'exec'
        ? import('./commands.ts').then(({ ruleOnCommand }) => ruleOnCommand(attempt, run, policy))
        : ruleOnCall(attempt, run, policy),
    );
  };

type Around = Pick<PermissionsOptions, 'layout' | 'env'>;

/** What can be told from a command's text: it changes nothing, it changes something, or neither. */
export async function effectOf(line: string, around: Around): Promise<'none' | 'some' | 'unknown'> {
  const { parts, problem } = await assessAlone(line, around);
  if (problem === undefined && parts.every(({ readOnly }) => readOnly)) return 'none';
  const shows = parts.some(
    (part) => part.writes || part.concerns.length + part.addresses.length > 0,
  );
  return shows ? 'some' : 'unknown';
}

/** The hosts and services that a command would connect to, and that are not open. */
export async function openingsFor(
  line: string,
  open: Boundaries,
  around: Around,
): Promise<Grant | undefined> {
  const { beyond } = await import('./addresses.ts');
  const { parts } = await assessAlone(line, around);
  return beyond(
    parts.flatMap((part) => part.addresses),
    open,
  );
}

/** Apart from any run and any rule. */
async function assessAlone(line: string, { layout, env }: Around): Promise<Assessment> {
  const { assess } = await import('./assessment.ts');
  const policy: Policy = { layout, env, rulebook: NO_RULES, places: placesOf(layout) };
  return assess(line, { ...policy, isOpened: () => false });
}
