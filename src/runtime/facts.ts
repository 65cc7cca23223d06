/** The state of the work, from the journal alone. A new context and a handoff both begin with it. */

import { standingFinding } from '../core/findings.ts';
import type { CheckRun, Told } from '../core/history.ts';
import { resultOf } from '../core/result.ts';
import type { State } from '../core/state.ts';
import { defused, PLAN, tagged } from '../core/wording.ts';
import { clip } from '../machinery/clip.ts';
import { briefingOf } from './briefing.ts';
import type { Run } from './run.ts';
import type { Fact } from './slots.ts';

/** Characters of a call or of a check's output. Never of what a person said. */
const GIST = 400;

export async function factsOf(run: Run): Promise<Fact[]> {
  const { state } = run;
  const { told, attached, checks } = state.history;
  const { [PLAN]: plan, ...instructions } = state.kept;
  const facts = [
    bulky(
      'Material from the user',
      told.map(({ material }) => material),
    ),
    bulky('Files that were attached', [...new Set(attached)].map(item)),
    bulky('Files changed so far', changedFiles(run)),
    bulky(
      'Checks that Waymark really ran',
      [...checks.values()].map((one) => check(one, state)),
    ),
    bulky('Approved by the user, each for one call', told.filter(isBareApproval).map(approval)),
    whole('Interrupted calls, which may or may not have had their effect', state.unknown.map(item)),
    whole("The agent's own plan", [plan && tagged('plan', plan)]),
    whole('Instructions that still hold', Object.values(instructions)),
    whole('The contract', [await briefingOf(run.contract, run.cwd, run.slots)]),
    whole(
      'All that the user said, in order',
      told.filter((one) => !isBareApproval(one)).map(words),
    ),
  ];
  return facts.filter(({ text }) => text !== '');
}

type Lines = readonly (string | undefined)[];

function whole(heading: string, lines: Lines): Fact {
  return { heading, text: lines.filter(Boolean).join('\n') };
}

function bulky(heading: string, lines: Lines): Fact {
  return { ...whole(heading, lines), bulky: true };
}

function item(text: string): string {
  return `- ${defused(clip(text, GIST)).replaceAll('\n', '\n  ')}`;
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

function words({ asked, approved, text }: Told): string {
  const said = text ? `<user>\n${text}\n</user>` : '';
  if (asked === undefined) return said;
  if (approved === undefined) return `${tagged('question', asked)}\n${said}`;
  return `${tagged(approved ? 'approved' : 'denied', clip(asked, GIST))}\n${said}`.trimEnd();
}
