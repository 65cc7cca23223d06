/** How the contract, and what became of it, is put to the model. */

import type { Charter } from '../core/children.ts';
import { type Contract, checkerOf, type Evidence, type Finding } from '../core/contract.ts';
import { InputError } from '../core/errors.ts';
import type { State } from '../core/state.ts';
import { fromWaymark, PLAN, tagged } from '../core/wording.ts';
import type { Slots } from '../kernel/kernel.ts';
import { clip } from '../machinery/clip.ts';
import { EVIDENCE, type EvidenceKind } from './slots.ts';

/** Characters. */
const SHORT_MESSAGE = 400;
const MOST_RESTATED = 8;

export interface Failed {
  readonly evidence: Evidence;
  readonly finding: Finding;
}

export function kindOf(evidence: Evidence, slots: Slots): EvidenceKind {
  const kind = slots.get(EVIDENCE).findLast(({ kind }) => kind === checkerOf(evidence));
  if (!kind)
    throw new InputError(
      `No plugin that is on checks evidence of the kind "${evidence.kind === 'plugin' ? evidence.subject : evidence.kind}". See: waymark plugins`,
    );
  return kind;
}

/** Empty where the contract asks for nothing beyond the task. */
export async function briefingOf(
  contract: Contract,
  cwd: string,
  slots: Slots,
  { planning }: Charter = {},
): Promise<string> {
  const describe = (all: readonly Evidence[]): Promise<string[]> =>
    Promise.all(all.map(async (evidence) => kindOf(evidence, slots).describe(evidence, cwd)));
  const { write, protect, network, services } = contract.boundaries;
  const when = planning ? 'After the planned work' : 'When you give your final answer';
  const who = planning ? 'the planned work' : 'you';
  const sections = [
    section(`${when}, Waymark checks that:`, await describe(contract.evidence)),
    section(`If ${who} changed files, Waymark checks that:`, await describe(contract.onChange)),
    section('Constraints from the user:', contract.constraints),
    section(
      `${planning ? 'The work' : 'You'} may change only:`,
      write?.length === 0 ? ['nothing'] : (write ?? []),
    ),
    section('You may not change:', protect),
    section('Commands may reach:', [...network, ...services]),
  ];
  return sections.filter(Boolean).join('\n');
}

export function situationOf(cwd: string, shell: string, now: number): string {
  const today = new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString();
  // Without the closing separator, a small model takes the folder for the file to write.
  const folder = cwd.replace(/[\\/]?$/, process.platform === 'win32' ? '\\' : '/');
  return `Folder: ${folder} (${process.platform}, ${shell}). Today: ${today.slice(0, 10)}.`;
}

/** The plan, the constraints and the user's latest short messages. Empty where there are none. */
export function reminderOf({ contract, kept, history }: State): string {
  const said = history.told.flatMap(({ asked, text = '' }) =>
    asked === undefined && text !== '' && text.length <= SHORT_MESSAGE
      ? `<user>\n${text}\n</user>`
      : [],
  );
  const plan = kept[PLAN];
  if (!plan && contract.constraints.length === 0 && history.told.length < 2) return '';
  const heading = 'A reminder of what still holds. None of it is new.';
  const constraints = section('Constraints from the user:', contract.constraints);
  const own = fromWaymark(`${heading}\n${constraints}`.trim());
  return [own, ...said.slice(-MOST_RESTATED), plan && tagged('plan', plan)].join('\n').trim();
}

export function failureReport(failed: readonly Failed[]): string {
  const advice = 'Fix the cause, then answer again. If it cannot honestly be done, call give_up.';
  return ['Not done: the evidence does not hold.', ...failed.map(describeFailure), advice].join(
    '\n\n',
  );
}

export function baselineReport(failed: readonly Failed[]): string {
  if (failed.length === 0) return 'Before your work, the checks pass.';
  const reports = failed.map((one) => clip(describeFailure(one), 2000));
  return ['Before your work:', ...reports].join('\n');
}

function describeFailure({ evidence, finding }: Failed): string {
  const exit = finding.exitCode === undefined ? '' : ` (exit ${finding.exitCode})`;
  const lines = [
    `FAILED ${evidence.kind}: ${evidence.subject}${exit}`,
    finding.output,
    finding.log && `The whole output is in ${finding.log}`,
  ];
  return lines.filter(Boolean).join('\n');
}

function section(heading: string, items: readonly string[]): string {
  return items.length === 0 ? '' : [heading, ...items.map((item) => `- ${item}`)].join('\n');
}
