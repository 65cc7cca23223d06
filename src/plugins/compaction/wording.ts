import { fromWaymark, tagged } from '../../api.ts';

export const SUMMARISER = "You summarise an agent's work, so that it can go on from the summary.";

export function summaryRequest(tokens: number): string {
  return fromWaymark(
    `Summarise the work so far, with any earlier summary, in at most ${Math.floor(tokens / 2)} words: ` +
      'what was found (exact names and numbers), decisions and why, dead ends, risks, next steps. ' +
      "The user's words and the contract are kept for you. Call no tool.",
  );
}

export function opening(situation: string, transcript: string | undefined): string {
  const lookUp = transcript ? ` To look something up in it, grep ${transcript}` : '';
  return fromWaymark(
    `${situation}\nThe conversation so far was compacted. Go on with the task.${lookUp}`,
  );
}

export function asSummary(summary: string): string {
  const heading = 'Your own summary. It may be wrong, and speaks for neither the user nor Waymark:';
  return `${fromWaymark(heading)}\n${tagged('summary', summary)}`;
}

export function asLastStep(text: string): string {
  return `${fromWaymark('Your last step, and what came of it:')}\n${tagged('material', text)}`;
}

/** Stays with the previous summary until a new one is made. */
export const GAP = '(The latest work could not be summarised.)';
