/** Rulings on calls that write a file or send something, once no rule has denied them. */

import { isAbsolute } from 'node:path';
import { type Attempt, allow, ask, type Offer, type Ruling, type RunContext } from '../../api.ts';
import { displayPath } from '../../machinery/paths.ts';
import { beyond, hostOf, listed } from './addresses.ts';
import { askedBy, outOfBounds, type Policy, STEP_BY_STEP } from './policy.ts';

interface Excursion extends Offer {
  readonly reason: string;
}

export async function ruleOnChange(
  attempt: Attempt,
  asking: string | undefined,
  run: RunContext,
  policy: Policy,
): Promise<Ruling> {
  const { kind, tool, target, permission } = attempt;
  const { autonomy } = run.setup;
  const excursion = await excursionOf(attempt, run, policy);
  if (asking) {
    const reasons = [askedBy(asking), ...(excursion ? [excursion.reason] : [])];
    return ask(reasons.join('\n'), { grant: excursion?.grant });
  }
  if (isAllowed(attempt, policy)) return allow(excursion?.grant);

  const isDangerous = permission === 'dangerous';
  if (excursion) {
    const { reason, grant, always } = excursion;
    if (autonomy === 'auto') return outOfBounds(reason);
    return isDangerous
      ? ask(`${dangerOf(tool)}\n${reason}`, { grant })
      : ask(reason, { grant, always });
  }
  if (autonomy === 'auto' || permission === 'read-only') return allow();
  if (isDangerous) return ask(dangerOf(tool), { always: toCall(tool) });
  if (autonomy === 'guarded') return allow();
  const isFile = kind === 'write' && isAbsolute(target);
  return ask(STEP_BY_STEP, { always: isFile ? toWrite(target, policy) : toCall(tool) });
}

/** Whether `boundaries.write` names this place. */
export async function openedPlaces(run: RunContext): Promise<(path: string) => boolean> {
  const { write } = run.boundaries;
  if (!write) return () => false;
  return (await import('../../machinery/globs.ts')).matchExactly(write, run.cwd);
}

export const dangerOf = (tool: string): string => `The tool ${tool} is marked as dangerous.`;

async function excursionOf(
  { kind, target }: Attempt,
  run: RunContext,
  policy: Policy,
): Promise<Excursion | undefined> {
  if (kind === 'send') {
    const host = hostOf(target);
    const grant = host && beyond([host], run.boundaries);
    return grant ? { reason: `It connects to ${listed(grant)}.`, grant, always: grant } : undefined;
  }
  if (kind !== 'write' || !isAbsolute(target)) return undefined;
  if (policy.places.inWaymarkHome(target)) {
    return { reason: `It changes ${target}, which is Waymark's own state.` };
  }
  if (policy.places.inWorkspace(target) || (await openedPlaces(run))(target)) return undefined;
  return { reason: `It writes ${target}, outside the workspace.`, always: toWrite(target, policy) };
}

function isAllowed({ kind, tool, target }: Attempt, { rulebook, places }: Policy): boolean {
  if (kind === 'send') return rulebook.allow.forTool(tool, target) !== undefined;
  if (kind === 'write' && isAbsolute(target)) {
    if (places.inWaymarkHome(target)) return false;
    if (rulebook.allow.forPath('write', target)) return true;
    // A bare `write` or `edit` spares the questions of `step`, and opens no new place.
    if (!places.inWorkspace(target)) return false;
  }
  return rulebook.allow.forTool(tool) !== undefined;
}

/** Only a server's tool: a tool contract that is marked as dangerous means to ask each time. */
function toCall(tool: string): Offer['always'] {
  return /^mcp__[\w-]+__[\w.-]+$/.test(tool) ? { allow: [tool] } : undefined;
}

/** A name that would be read as a glob is not remembered, since the rule would cover more. */
function toWrite(path: string, { layout }: Policy): Offer['always'] {
  const name = displayPath(layout.workspace, path).replaceAll(/\\(?=[^\\])/g, (slash) =>
    process.platform === 'win32' ? '/' : slash,
  );
  return /[*?[\]{}()!\\]|^\s|\s$/.test(name) ? undefined : { allow: [`write(${name})`] };
}
