/** Keeps a role to the patterns in its list of tools. They grant nothing. */

import { type Attempt, allow, deny, type Guard } from '../../api.ts';
import { assess } from './assessment.ts';
import type { Policy } from './policy.ts';
import { openRulebook } from './rulebook.ts';

export function keepWithin(scope: readonly string[], policy: Policy): Guard {
  const rulebook = openRulebook({ allow: scope, ask: [], deny: [] }, policy.layout.workspace);
  const rules = rulebook.allow;

  function fits({ kind, tool, target }: Attempt, shell: string): boolean {
    if (!rules.mentions(tool)) return true;
    if (kind === 'read' || kind === 'write') return rules.forPath(tool, target) !== undefined;
    if (kind !== 'exec') return rules.forTool(tool, target) !== undefined;
    if (rules.forLine(tool, target.trim())) return true;
    const { parts, problem } = assess(target, { ...policy, rulebook, isOpened: () => false });
    const isParsed = problem === undefined && shell !== 'powershell';
    return isParsed && parts.every(({ allowed, inert }) => allowed || inert);
  }

  return (attempt, { shell }) =>
    fits(attempt, shell.name) ? allow() : deny(`Your role is limited to: ${scope.join(', ')}.`);
}
