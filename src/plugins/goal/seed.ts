/** The first message of a round. Only the user's words may grow without a bound. */

import {
  type Fact,
  fromWaymark,
  limitOf,
  type RoundEnding,
  type RunContext,
  type Seeded,
  tagged,
  tokensOf,
  tokensOfHead,
} from '../../api.ts';
import { clipToTokens, excerpt } from '../../machinery/excerpt.ts';
import type { TaskFolder } from './folder.ts';
import type { Handoff } from './handoff.ts';
import { parkedIn } from './questions.ts';
import { wasEdited } from './task-edit.ts';
import { brief, NOTES, regression } from './wording.ts';

/** Tokens for one note or list. Each takes a share of the room, so that most is left for the work. */
const PART = { least: 80, most: 3000, share: 1 / 16 };

/** With fewer tokens left, no work could go on. */
const LEAST_ROOM = 1000;

export function seedOf(
  ending: RoundEnding,
  handoff: Handoff,
  folder: TaskFolder,
  run: RunContext,
): Seeded {
  const { past, words, objection } = ending;
  const facts = [...past.facts, ...parked(run), ...words, ...amendedResult(ending, run)];
  const opening = fromWaymark(
    [regression(ending), brief(ending, folder.name), past.situation].filter(Boolean).join('\n'),
  );
  const fixed = opening + facts.map(({ bulky, text }) => (bulky ? '' : text)).join('');
  const room = limitOf(run.window) - tokensOfHead(past.prompt) - tokensOf(fixed);
  if (room < LEAST_ROOM) {
    return { needs: Math.ceil((run.window + (LEAST_ROOM - room) * 2) / 1000) * 1000 };
  }

  const tokens = Math.floor(Math.max(PART.least, Math.min(PART.most, room * PART.share)));
  const allNotes = notesOf(handoff, folder, tokens);
  const summary = handoff.account || undefined;

  // The first round keeps the task as it came, with its images and what the plugins added to it.
  const task = past.prompt.messages.filter((message) => message.role === 'user');
  if (ending.round === 0 && past.size < limitOf(run.window) / 2) {
    const text = joined([opening, allNotes, ...task.map((message) => message.text)]);
    const images = task.flatMap((message) => message.images ?? []);
    return { seed: [{ role: 'user', text, ...(images.length > 0 && { images }) }], summary };
  }

  const text = joined([
    opening,
    objection && tagged('waymark', excerpt(bare(objection), tokens * 2, folder.outputs)),
    allNotes,
    ...facts.map(({ heading, text, bulky }) => {
      return `${fromWaymark(`${heading}:`)}\n${bulky ? excerpt(text, tokens, folder.outputs) : text}`;
    }),
  ]);
  return { seed: [{ role: 'user', text }], summary };
}

function notesOf(handoff: Handoff, folder: TaskFolder, tokens: number): string {
  const note = (file: string, text = folder.read(file), shares = 1): string => {
    const shown = clipToTokens(text.trim(), tokens * shares);
    const rest = shown === text.trim() ? '' : `\n[Cut to fit. Read ${file} for the rest.]`;
    return shown && tagged('material', `${file}:\n${shown}${rest}`);
  };
  const carried = [handoff.account, handoff.byHand && `Added by hand:\n${handoff.byHand}`];
  const notes = [
    note('plan.md'),
    note('progress.md'),
    note('decision-log.md'),
    note('handoff.md', handoff.inherited ?? carried.join('\n\n'), 3),
  ].filter(Boolean);
  return notes.length > 0 ? [fromWaymark(NOTES), ...notes].join('\n') : '';
}

function joined(blocks: readonly (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}

function bare(objection: string): string {
  return objection.replace(/^<waymark>\n|\n<\/waymark>$/g, '');
}

function parked(run: RunContext): Fact[] {
  const text = parkedIn(run)
    .map((question) => tagged('question', question))
    .join('\n');
  return text ? [{ heading: 'Parked questions, not answered yet', text }] : [];
}

/** The first result is among the user's words. One from a confirmed edit of task.yaml is not. */
function amendedResult({ words }: RoundEnding, run: RunContext): Fact[] {
  const { contract } = run;
  const isSaid = words.some(({ text }) => text.includes(`<user>\n${contract.result}\n</user>`));
  if (isSaid || !wasEdited(run)) return [];
  return [{ heading: 'The task, as the user has since changed it', text: contract.result }];
}
