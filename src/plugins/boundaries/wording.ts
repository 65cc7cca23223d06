import type { Reason } from './fence.ts';

const MOST_NAMED = 20;

export const WHY: Record<Reason, string> = {
  protected: 'is protected by the contract',
  denied: 'may not be written, by a deny rule',
  unlisted: 'is outside what the contract lets you write',
  control: "decides what Waymark or git runs, so it changes only with the user's approval",
};

export const LEAVE_IT =
  'Leave it as it is, and do not try another way. If the task cannot be done without this change, ask the user or give up.';

export const OWN_STATE = "is part of Waymark's own state";

export function writeOnly(globs: readonly string[]): string {
  const where = globs.length > 0 ? `Write only to: ${globs.join(', ')}.` : 'Change no file.';
  return `${where} If the task needs more, ask the user or give up.`;
}

export function putBackNote(lines: readonly string[]): string {
  return [
    'These changes are not allowed, so Waymark undid them:',
    ...listed(lines),
    'Do not make them again. If the task cannot be done without them, ask the user or give up.',
  ].join('\n');
}

export function lostObjection(names: readonly string[]): string {
  return [
    'Not done: these files had to stay as they were. They changed, and could not be put back:',
    ...listed(names),
    'Only the user can restore them. Call give_up, and name them.',
  ].join('\n');
}

export function taintObjection(names: readonly string[]): string {
  return [
    'Not done: these files changed while the evidence was checked, so its result does not count:',
    ...listed(names),
    'They were put back. Remove or stop what changes them, then answer again.',
  ].join('\n');
}

export function putBackNotice(names: readonly string[], aside: string): string {
  return `Put back ${some(names).join(', ')}. Whatever that replaced is kept in ${aside}`;
}

export function lostCaveat(names: readonly string[]): string {
  return `Changed against the rules, and could not be put back: ${some(names).join(', ')}.`;
}

export function unwatchedCaveat(names: readonly string[]): string {
  return `Too large to watch in full for changes by commands: ${some(names).join(', ')}`;
}

function listed(items: readonly string[]): string[] {
  return some(items).map((item) => `- ${item}`);
}

function some(items: readonly string[]): string[] {
  const more = items.length - MOST_NAMED;
  return more > 0 ? [...items.slice(0, MOST_NAMED), `and ${more} more`] : [...items];
}
