/** The state of the work, from the journal alone. A new context and a handoff both begin with it. */

import { standingFinding } from '../core/findings.ts';
import type { CheckRun, History, Told } from '../core/history.ts';
import { resultOf } from '../core/result.ts';
import type { State } from '../core/state.ts';
import { tokensOf } from '../core/tokens.ts';
import { defused, PLAN, tagged } from '../core/wording.ts';
import { clip } from '../machinery/clip.ts';
import { briefingOf } from './briefing.ts';
import { isLongPaste, shorten } from './fit.ts';
import type { Run } from './run.ts';
import type { Fact } from './slots.ts';

/** Characters of a call or of a check's output. Never of what a person said. */
const GIST = 400;

/** Of the window: for all the attached files that are carried whole, and for the ends of a paste. */
const FILES_SHARE = 1 / 10;
const PASTE_SHARE = 1 / 16;

/** An attached image, whose text is only its type. */
const IMAGE = /^.*\nimage\/\w+\n.*$/;

const SAID = /(?<=<user>\n)[^]*?(?=\n<\/user>(?:$|\n<\/?(?:user|question|approved|denied)>))/g;

/** What a new context gets besides `factsOf`. A handoff has the words whole, and nests no other. */
export function wordsAndHandoffs(run: Run): Fact[] {
  const { history } = run.state;
  const rests = history.handoffs.map(({ rest }) => tagged('material', rest));
  const words = wordsOf(history).replace(SAID, (text) => {
    if (!isLongPaste(text, run)) return text;
    const notice = `A message of ${text.length} characters is too long to carry whole. The model has its two ends, and a file with all of it.`;
    run.show({ type: 'notice', text: notice });
    return shorten(text, run.window * PASTE_SHARE, run);
  });
  return [
    bulky('The handoff that this run took up', rests),
    whole('All that the user said, in order', [words]),
  ].filter(({ text }) => text !== '');
}

export function wordsOf({ handoffs, told }: History): string {
  const own = told.filter((one) => !isBareApproval(one)).map(words);
  return [...handoffs.map(({ words }) => words), ...own].filter(Boolean).join('\n');
}

export async function factsOf(run: Run): Promise<Fact[]> {
  const { state } = run;
  const { told, checks } = state.history;
  const { [PLAN]: plan, ...instructions } = state.kept;
  const facts = [
    bulky(
      'Material from the user',
      told.map(({ material }) => material),
    ),
    ...attachedFiles(run),
    bulky('Files changed so far', changedFiles(run)),
    bulky(
      'Checks that Waymark really ran',
      [...checks.values()].map((one) => check(one, state)),
    ),
    bulky('Approved by the user, each for one call', told.filter(isBareApproval).map(approval)),
    whole('Interrupted calls, which may or may not have had their effect', state.unknown.map(item)),
    whole("The agent's own plan", [plan && tagged('plan', plan)]),
    whole('Instructions that still hold', Object.values(instructions).map(standing)),
    whole('The contract', [await briefingOf(run.contract, run.cwd, run.slots, run.charter)]),
  ];
  return facts.filter(({ text }) => text !== '');
}

type Lines = readonly (string | undefined)[];

function whole(heading: string, lines: Lines): Fact {
  return { heading, text: lines.filter(Boolean).join('\n').trimEnd() };
}

function bulky(heading: string, lines: Lines): Fact {
  return { ...whole(heading, lines), bulky: true };
}

function item(text: string): string {
  return `- ${defused(clip(text, GIST)).replaceAll('\n', '\n  ')}`;
}

function standing(text: string | undefined): string | undefined {
  return text && `<standing>\n${text}\n</standing>\n`;
}

/** The newest files come first in the sharing out of room. */
function attachedFiles({ state, window }: Run): Fact[] {
  const short: string[] = [];
  const long: string[] = [];
  let room = window * FILES_SHARE;
  for (const [name, text] of [...state.history.attached].toReversed()) {
    const tokens = tokensOf(text);
    if (tokens > room || IMAGE.test(text)) {
      long.unshift(item(name));
      continue;
    }
    short.unshift(text);
    room -= tokens;
  }
  return [
    whole('Files that the user attached, as they were then', short),
    bulky('Attached files that are no longer shown. Read one again before you rely on it', long),
  ];
}

function changedFiles({ id, state }: Run): string[] {
  const lines = resultOf(id, state).files.map(({ path, change }) => item(`${path} (${change})`));
  return state.files.partial ? [...lines, '- What commands changed could not be tracked.'] : lines;
}

function check({ evidence, finding, step }: CheckRun, state: State): string {
  const exit = finding.exitCode === undefined ? '' : ` (exit ${finding.exitCode})`;
  const when = step === 0 ? 'before the work' : `after step ${step}`;
  const age = standingFinding(state, evidence) ? '' : ', and not run since';
  const line = `- ${evidence.subject}: ${finding.held ? 'passed' : 'FAILED'}${exit} ${when}${age}`;
  return finding.held || !finding.output
    ? line
    : `${line}\n${tagged('material', clip(finding.output, GIST))}`;
}

function isBareApproval({ approved, text }: Told): boolean {
  return approved === true && !text;
}

function approval({ asked = '' }: Told): string {
  return item(asked);
}

function words({ asked, approved, isCall, text }: Told): string {
  const said = text ? `<user>\n${text}\n</user>` : '';
  if (asked === undefined) return said;
  if (approved === undefined) return `${tagged('question', asked)}\n${said}`;
  const tag = approved ? 'approved' : 'denied';
  const advice = isCall && !approved && 'Do not get the same effect another way.';
  const lines = [`<${tag}>`, defused(clip(asked, GIST)), advice, said, `</${tag}>`];
  return lines.filter(Boolean).join('\n');
}
