/** The ruling on a shell command. */

import { type Attempt, allow, ask, deny, type Ruling, type RunContext } from '../../api.ts';
import { beyond, hostOf, listed, type Openings } from './addresses.ts';
import { type Assessed, assess, assessPowerShell, firstOf } from './assessment.ts';
import { openedPlaces } from './changes.ts';
import {
  askingRule,
  type Case,
  isAllowed,
  isLineAllowed,
  leavesSandbox,
  openConcerns,
  UNSANDBOXED,
  unsettled,
} from './coverage.ts';
import { isEntry } from './named-paths.ts';
import { isBelow } from './places.ts';
import { askedBy, deniedBy, outOfBounds, type Policy, STEP_BY_STEP, unreadable } from './policy.ts';
import { literally } from './wildcards.ts';

const MOST_REASONS = 6;

const OUTSIDE = 'If you approve, the whole command runs outside the sandbox, with all your rights.';
const NO_SANDBOX = 'There is no sandbox, and the command is not known to be read-only.';
const PLAINLY = 'Write the command out in full, without variables or piped-in code.';

const connects = (openings: Openings): string => `It connects to ${listed(openings)}.`;
const unparsed = (problem: string): string => `Waymark can't parse the command: ${problem}.`;

export async function ruleOnCommand(
  attempt: Attempt,
  run: RunContext,
  policy: Policy,
): Promise<Ruling> {
  const line = attempt.target.trim();
  const sandbox = await run.shell.sandbox();
  const isListed = await openedPlaces(run);
  const isLayered = (path: string): boolean => sandbox?.mounts === true && isInCache(path, policy);
  const around = { ...policy, isOpened: (path: string) => isListed(path) || isLayered(path) };
  const assessment =
    run.shell.name === 'powershell' ? assessPowerShell(line, around) : assess(line, around);

  const denials = policy.rulebook.deny;
  const denying =
    denials.forTool(attempt.tool) ??
    denials.forCommand('bash', line) ??
    firstOf(assessment.parts, (part) => part.deny.rule);
  if (denying) return deniedBy(denying);
  const secret = firstOf(assessment.parts, (part) => part.secret);
  if (secret) return unreadable(secret.path, secret.holds);

  const command = { ...assessment, attempt, line, run, policy, sandboxed: sandbox !== undefined };
  const keepingIn = leavesSandbox(command) && denials.forCommand(UNSANDBOXED, line);
  if (keepingIn) return deniedBy(keepingIn);
  const ruling = run.setup.autonomy === 'auto' ? unattended(command) : attended(command);
  if (ruling.decision === 'deny' || !command.parts.some(({ git }) => git)) return ruling;
  return (await (await import('./git-files.ts')).refuseHeldFiles(command)) ?? ruling;
}

/** The sandbox lays a folder of its own over the user's cache, where there is one. */
function isInCache(path: string, { env, layout }: Policy): boolean {
  const cache = env.XDG_CACHE_HOME || `${layout.userHome}/.cache`;
  return isBelow(cache, path) && isEntry(cache);
}

/** `step` and `guarded`. */
function attended(command: Case): Ruling {
  const { parts, run } = command;
  const demand = demandOf(command);
  const concerns = openConcerns(command);
  const reasons = [...(demand ? [demand] : []), ...concerns.map(({ reason }) => reason)];
  const caution = reasons.length === 0 ? cautionOf(command) : undefined;
  if (caution) reasons.push(caution);

  const uncovered = parts.filter((part) => !isAllowed(part, command));
  const needsHosts = beyond([...addressesOf(uncovered), ...requested(command)], run.boundaries);
  const addresses = [...addressesOf(parts), ...requested(command)];
  if (reasons.length === 0 && (!needsHosts || leavesSandbox(command))) {
    return allow(grantFor(addresses, command));
  }
  // An ask rule beats an allow rule, so remembering the answer would change nothing.
  const isOnce = demand !== undefined || concerns.some(({ settledBy }) => settledBy === 'none');
  return question(reasons, addresses, command, isOnce);
}

/** `auto`. */
function unattended(command: Case): Ruling {
  const { parts, problem, run, sandboxed } = command;
  if (problem && run.shell.name !== 'powershell') {
    return deny(unparsed(problem), 'Correct it, or split it into simpler commands.');
  }
  const hidden = firstOf(parts, (part) => part.deny.hidden);
  if (hidden) return deny(couldFallUnder(hidden), PLAINLY);

  const unasked = parts.filter((part) => !askingRule(part, command));
  const concerns = openConcerns(command);
  const unruled =
    unasked.length < parts.length ? unasked.flatMap((part) => unsettled(part, command)) : concerns;
  const leaving = unruled.find((concern) => concern.leaves);
  if (leaving) return outOfBounds(leaving.reason);

  // In a sandbox the command may go ahead, since the sandbox keeps it from those hosts.
  const uncovered = new Set(unasked.filter((part) => !isAllowed(part, command)));
  const unreachable = beyond(addressesOf([...uncovered]), run.boundaries);
  if (unreachable && !sandboxed) return outOfBounds(connects(unreachable));

  const addresses = addressesOf(parts.filter((part) => !uncovered.has(part)));
  const demand = demandOf(command);
  if (!demand) return allow(grantFor(addresses, command));
  return question([demand, ...concerns.map(({ reason }) => reason)], addresses, command, true);
}

function question(reasons: string[], addresses: string[], command: Case, isOnce: boolean): Ruling {
  const grant = grantFor(addresses, command);
  const openings = grant.unconfined ? undefined : beyond(addresses, command.run.boundaries);
  const text = [
    ...[...new Set(reasons)].slice(0, MOST_REASONS),
    ...(openings ? [connects(openings)] : []),
    ...(grant.unconfined && command.sandboxed ? [OUTSIDE] : []),
  ];
  // The rule spells out the whole line, so it covers just what the person saw.
  const rule = `${grant.unconfined ? UNSANDBOXED : 'bash'}(${literally(command.line)})`;
  const always = { ...openings, allow: reasons.length > 0 ? [rule] : [] };
  return ask(text.join('\n'), { grant, always: isOnce ? undefined : always });
}

function grantFor(addresses: string[], command: Case): Partial<Openings> & { unconfined?: true } {
  if (leavesSandbox(command)) return { unconfined: true };
  return beyond(addresses, command.run.boundaries) ?? {};
}

/** Why the user's rules call for a question, whatever the autonomy and the allow rules say. */
function demandOf(command: Case): string | undefined {
  const { parts, problem, policy } = command;
  const asking = firstOf(parts, (part) => askingRule(part, command));
  if (asking) return askedBy(asking);
  const hidden = firstOf(parts, (part) => part.deny.hidden ?? part.ask.hidden);
  if (hidden) return couldFallUnder(hidden);

  const { ask: asks, deny: denials } = policy.rulebook;
  const isRestricted = (tool: string): boolean => asks.mentions(tool) || denials.mentions(tool);
  return problem && ['bash', 'read', 'write'].some(isRestricted) ? unparsed(problem) : undefined;
}

/** Why a command that raises no concern is asked about all the same. */
function cautionOf(command: Case): string | undefined {
  const { attempt, parts, problem, run, sandboxed } = command;
  if (isLineAllowed(command) || attempt.permission === 'read-only') return undefined;
  if (problem) return unparsed(problem);
  const isRead = (part: Assessed): boolean => part.readOnly && (sandboxed || !part.readsUnseen);
  if (parts.every((part) => part.allowed || isRead(part))) return undefined;
  if (run.setup.autonomy === 'step') return STEP_BY_STEP;
  return sandboxed ? undefined : NO_SANDBOX;
}

function couldFallUnder(rule: string): string {
  return `What it runs is only known later, and could fall under the rule ${rule}.`;
}

function addressesOf(parts: readonly Assessed[]): string[] {
  return parts.flatMap((part) => part.addresses);
}

/** What the model asks for in the call's `network`, where it may write a host as a URL. */
function requested({ attempt, sandboxed }: Case): string[] {
  const { network } = attempt.input;
  if (!sandboxed || !Array.isArray(network)) return [];
  return network
    .filter((entry) => typeof entry === 'string')
    .map((entry) => (entry.includes('://') && hostOf(entry)) || entry.trim())
    .filter(Boolean);
}
