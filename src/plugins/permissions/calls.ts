/** Rulings on all but shell commands. Reads are ruled on at once, and the rest is loaded on demand. */

import { type Attempt, allow, ask, type Ruling, type RunContext } from '../../api.ts';
import { askedBy, deniedBy, type Policy, type RuleList, unreadable } from './policy.ts';

export function ruleOnCall(
  attempt: Attempt,
  run: RunContext,
  policy: Policy,
): Ruling | Promise<Ruling> {
  const { kind, target, permission } = attempt;
  const denying = ruleFor(attempt, policy.rulebook.deny);
  if (denying) return deniedBy(denying);

  const secret = reads(attempt) && policy.places.secretIn(target);
  if (secret) return unreadable(target, secret);

  const asking = ruleFor(attempt, policy.rulebook.ask);
  if (kind === 'read' && permission === 'read-only') return asking ? ask(askedBy(asking)) : allow();
  return import('./changes.ts').then(({ ruleOnChange }) =>
    ruleOnChange(attempt, asking, run, policy),
  );
}

/** An edit shows the model parts of the file. */
function reads({ kind, tool }: Attempt): boolean {
  return kind === 'read' || tool === 'edit';
}

function ruleFor(attempt: Attempt, list: RuleList): string | undefined {
  const { kind, tool, target } = attempt;
  if (kind === 'send') return list.forTool(tool, target);
  return (
    list.forTool(tool) ??
    list.forPath(tool, target) ??
    list.forPath(kind, target) ??
    (reads(attempt) ? list.forPath('read', target) : undefined)
  );
}
