/** What the model hears of the skills before it loads one. All of it stays within one budget. */

import { tokensOf } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import type { Skill } from './skill.ts';

const MOST_TOKENS = 2000;
const SHARE_OF_WINDOW = 1 / 16;
/** Where the index can't describe every skill, this part of the budget is kept for the hint. */
const HINT_SHARE = 0.3;

/** Characters of each description. The longest at which all skills fit is used. */
const LENGTHS = [1024, 250, 100];

const HEADING =
  'Skills are instructions from the user for certain kinds of task. ' +
  'When one fits the task, first load it with the skill tool, then follow it.';

/** Roughly where a tokenizer cuts. Numbers and signs cost far more than prose of their length. */
const PIECE = /[A-Z]?[a-z]{1,6}| ?\d{1,3}|\S/g;

export type Visibility = (skill: Skill) => boolean;

export interface Overview {
  readonly text: string;
  readonly describesAll: boolean;
}

export function overviewOf(
  skills: readonly Skill[],
  window: number,
  isVisible: Visibility,
): Overview {
  for (const length of LENGTHS) {
    const line = (skill: Skill): string => lineOf(skill, length);
    if (fitting(skills, line, budgetOf(window) - costOf(HEADING)).length < skills.length) continue;
    const lines = skills.filter(isVisible).map(line);
    return { text: lines.length > 0 ? [HEADING, ...lines].join('\n') : '', describesAll: true };
  }

  const heading = `${HEADING} There are ${skills.length}: search them with the tool's query. Among them:`;
  const room = budgetOf(window) * (1 - HINT_SHARE) - costOf(heading);
  const names = fitting(skills, ({ name }) => `${name},`, room).map(({ name }) => name);
  return { text: `${heading} ${names.join(', ')}`, describesAll: false };
}

/** Empty where there is nothing to name. */
export function hintOf(matches: readonly Skill[], window: number): string {
  const heading = 'Skills that may fit this task:';
  const line = (skill: Skill): string => lineOf(skill, 200);
  // The heading is counted twice, which covers the tags around a note.
  const shown = fitting(matches, line, budgetOf(window) * HINT_SHARE - 2 * costOf(heading));
  return shown.length > 0 ? [heading, ...shown.map(line)].join('\n') : '';
}

export function lineOf({ name, description }: Skill, length: number): string {
  const cut = description.length > length ? '…' : '';
  return `- ${name}: ${firstChars(description, length)}${cut}`;
}

function budgetOf(window: number): number {
  return Math.min(MOST_TOKENS, window * SHARE_OF_WINDOW);
}

/** As many from the start as there is room for. */
function fitting(skills: readonly Skill[], line: (skill: Skill) => string, room: number): Skill[] {
  let spent = 0;
  const end = skills.findIndex((skill) => (spent += costOf(line(skill))) > room);
  return skills.slice(0, end === -1 ? undefined : end);
}

/** On the high side, and of the text as it is sent. The quotes stand for a line's end. */
function costOf(text: string): number {
  const sent = JSON.stringify(text);
  return Math.max(tokensOf(sent), sent.match(PIECE)?.length ?? 0);
}
