/** What a run may have done that putting files back doesn't take back. */

import { isAbsolute, relative, resolve, sep } from 'node:path';
import type { Entry } from '../core/events.ts';
import { type CallPart, callsOf } from '../core/messages.ts';
import type { State } from '../core/state.ts';
import type { Site, Survey } from './undo-survey.ts';

/** These read a command's words, and so miss what a script does. They only ever add a warning. */
const CHANGES_GIT =
  /\bgit(?:\s+-[cC]\s+\S+|\s+--\S+)*\s+(add|am|checkout|cherry-pick|commit|init|merge|mv|pull|rebase|reset|revert|rm|stash|switch|tag)(?![\w-])/g;
const REACHES_OUT =
  /(?<![\w./-])(git push|(?:npm|pnpm|yarn|cargo) publish|curl|wget|ssh|scp|rsync|gh|docker|kubectl|psql|mysql)(?=\s|$)/g;

const MOST_NAMED = 10;

export function warningsOf({ entries, state }: Site, survey: Survey, step: number): string[] {
  const calls = changingCallsAfter(entries, step);
  const commands = calls.flatMap((call) => (call.name === 'bash' ? fieldOf(call, 'command') : []));
  const wordsBy = (pattern: RegExp): string[] =>
    commands.flatMap((command) => [...command.matchAll(pattern)].map(([, word = '']) => word));
  const otherTools = calls
    .map(({ name }) => name)
    .filter((name) => !['bash', 'write', 'edit'].includes(name));

  const warnings = [
    ...listing(
      "Undo leaves git's commits, branches and index as they are. The run used",
      wordsBy(CHANGES_GIT).map((word) => `git ${word}`),
    ),
    ...listing('What the run did outside the workspace stays. It used', [
      ...wordsBy(REACHES_OUT),
      ...otherTools,
    ]),
    ...listing(
      'Files outside the workspace stay as the run wrote them',
      outsidePaths(calls, state),
    ),
    ...listing('Changed by someone else after the run was killed, and left alone', survey.others),
  ];
  if (commands.length > 0 && state.setup.sandbox === false) {
    warnings.push(
      'Commands ran with no sandbox, and may have changed files outside the workspace.',
    );
  }
  if (survey.isBlind || (commands.length > 0 && state.files.partial)) {
    warnings.push(
      "Some of what commands changed isn't known, and stays: the workspace was too large to scan, or a snapshot has been pruned.",
    );
  }
  return warnings;
}

/** The calls that began after a step, but for reads. */
export function changingCallsAfter(entries: readonly Entry[], step: number): CallPart[] {
  const written = new Map<string, CallPart>();
  const started = new Map<string, CallPart>();
  let steps = 0;
  for (const { event } of entries) {
    if (event.type === 'model.replied' && ++steps > step)
      for (const call of callsOf(event.reply.parts)) written.set(call.id, call);
    if (event.type !== 'call.started' || event.readOnly || steps <= step) continue;
    const { call: id, inner } = event;
    const call: CallPart | undefined = inner?.mark
      ? { type: 'call', id, name: inner.tool, arguments: JSON.stringify(inner.input) }
      : written.get(id);
    if (call) started.set(id, call);
  }
  return [...started.values()];
}

function outsidePaths(calls: readonly CallPart[], { place }: State): string[] {
  return calls
    .flatMap((call) => fieldOf(call, 'path'))
    .filter((path) => {
      const way = relative(place.workspace, resolve(place.cwd, path));
      return path.startsWith('~/') || way.startsWith(`..${sep}`) || isAbsolute(way);
    });
}

function fieldOf(call: CallPart, name: string): string[] {
  try {
    const value: unknown = JSON.parse(call.arguments)[name];
    return typeof value === 'string' ? [value] : [];
  } catch {
    return [];
  }
}

function listing(opening: string, items: readonly string[]): string[] {
  const all = [...new Set(items)];
  const more = all.length > MOST_NAMED ? `, and ${all.length - MOST_NAMED} more` : '';
  return all.length > 0 ? [`${opening}: ${all.slice(0, MOST_NAMED).join(', ')}${more}.`] : [];
}
