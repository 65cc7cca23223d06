/** All that returns from a child. */

import { basename, resolve } from 'node:path';
import { count, defused, describeCost, type Layout, type Order, type Result } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { inspect } from '../../machinery/disk.ts';
import { excerpt } from '../../machinery/excerpt.ts';
import { oneLine } from '../../machinery/front-matter-keys.ts';
import { citedIn, type Part, partsOf } from './reply.ts';
import type { Step } from './trail.ts';

export interface Account {
  readonly order: Order;
  /** Absent where it could not start, and `problem` says why. */
  readonly result?: Result;
  readonly problem?: string;
  readonly trail?: readonly Step[];
  readonly answers?: readonly string[];
  /** What became of the work in its worktree. */
  readonly delivery?: string;
}

/** Characters of one fact, and the most facts in one list. */
const GIST = 160;
const MOST_LISTED = 12;
export const LONGEST_REASON = 600;

export function isComplete({ status }: Result): boolean {
  return status === 'answered' || status === 'verified';
}

/** `room` is in tokens, for the child's own words. */
export function handoffOf(account: Account, room: number, layout: Layout): string {
  const { order, result, problem = '', trail = [], delivery } = account;
  const role = fact(order.role?.name ?? '');
  if (!result)
    return `# Handoff from ${role}: INCOMPLETE\nIt could not start: ${fact(problem, LONGEST_REASON)}`;

  const parts = Object.entries(partsOf(result.answer)).filter(([, text]) => text.trim() !== '');
  const said = (part: Part): string[] => {
    const text = parts.find(([name]) => name === part)?.[1].trim();
    if (!text) return [];
    const share = Math.max(room / 12, (room * text.length) / result.answer.length);
    const lines = defused(excerpt(text, share, layout.outputs)).split('\n');
    return lines.map((line) => `> ${line}`);
  };
  const failed = trail.filter(({ error }) => error !== undefined);
  const missing = missingPaths(account, result, layout);
  const sections = {
    Scope: [fact(order.task)],
    'Materials and evidence': [
      ...listed('Calls', trail.filter((step) => !failed.includes(step)).map(describe)),
      ...listed('Cited, but no such file exists', missing),
      ...said('evidence'),
    ],
    Conclusions: said('conclusions'),
    'Dead ends': [...listed('Failed calls', failed.map(describe)), ...said('deadEnds')],
    'Open questions': said('questions'),
    'Next steps': said('next'),
    'Changed or left unverified': [
      ...changes(result),
      ...(delivery ? [delivery] : []),
      ...said('unverified'),
    ],
  };
  return [
    `# Handoff from ${role} (${result.run}): ${endOf(result)}`,
    ...Object.entries(sections).map(([heading, lines]) =>
      lines.length === 0 ? `${heading}: none` : [`${heading}:`, ...lines].join('\n'),
    ),
  ].join('\n');
}

function endOf(result: Result): string {
  const spent = `${count(result.steps, 'step')}, ${describeCost(result.usage.cost)}`;
  if (isComplete(result)) return `finished, ${spent}`;
  return `INCOMPLETE, ${result.status} after ${spent}. ${fact(result.reason, LONGEST_REASON)}`;
}

function changes({ files, evidence, caveats }: Result): string[] {
  const changed = files.map(({ path, change }) => `${path} (${change})`);
  const checks = evidence.map(
    ({ subject, held }) => `${subject} (${held ? 'held' : 'did not hold'})`,
  );
  return [
    ...(files.length === 0 ? ['No file changed.'] : listed('Files', changed)),
    ...(checks.length === 0 ? ['Waymark ran no check on this work.'] : listed('Checks', checks)),
    ...listed('Caveats', caveats),
  ];
}

/** A name without its folder is good if the child had such a file in hand. */
function missingPaths({ order, trail = [] }: Account, result: Result, layout: Layout): string[] {
  const handled = [
    ...result.files.map(({ path }) => path),
    ...trail.filter(({ tool, error }) => tool === 'read' && !error).map(({ subject }) => subject),
  ];
  const known = new Set(handled.flatMap((path) => [path, basename(path)]));
  const folders = [layout, order.place ?? layout].flatMap(({ cwd, workspace }) => [cwd, workspace]);
  return citedIn(result.answer).filter((cited) => {
    const path = cited.replace(/^~(?=\/)/, () => layout.userHome);
    return !known.has(cited) && !folders.some((folder) => inspect(resolve(folder, path)));
  });
}

function describe({ tool, subject, error }: Step): string {
  return `${tool} ${clip(subject, GIST / 2)}${error ? ` (${error})` : ''}`;
}

function listed(heading: string, items: readonly string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length > MOST_LISTED ? [`${items.length - MOST_LISTED} more`] : [];
  const shown = items.slice(0, MOST_LISTED).map((item) => fact(item));
  return [`${heading}: ${[...shown, ...more].join('; ')}`];
}

/** Paths, commands and reasons were written by the child too. */
export function fact(text: string, length = GIST): string {
  return defused(oneLine(clip(text, length)));
}
