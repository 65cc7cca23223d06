/** From the end of a reply with one call to the arrival of the next request. */

import { interleave, median, type Row } from './row.ts';
import { atSite, type Request, timeBareNode } from './site.ts';

/** A figure is the median of this many steps in a row. */
const SPAN = 20;

/** Every call differs, or the run would be stopped as stuck. Each result holds its `mark`. */
const mark = (step: number): string => `mark-${step}-`;
const CALLS = {
  read: (step: number) => ({ name: 'read', arguments: { path: `notes/${step}.txt` } }),
  shell: (step: number) => ({ name: 'bash', arguments: { command: `echo ${mark(step)}` } }),
};

function stepTime(requests: readonly Request[], step: number): number {
  const next = requests[step + 1];
  if (!next.last.includes(mark(step))) throw new Error(`Step ${step + 1} failed: ${next.last}`);
  return next.at - requests[step].repliedAt;
}

function steps(tool: keyof typeof CALLS, after: number, target: number): Row {
  const all = Array.from({ length: after + SPAN }, (_, step) => step);
  const notes = all.map((step) => [`notes/${step}.txt`, `${mark(step)}\n`.repeat(10)]);
  const scenario = {
    calls: all.map(CALLS[tool]),
    files: tool === 'read' ? Object.fromEntries(notes) : {},
    flags: ['--context-window', '200000'],
  };
  return {
    name: `step: ${tool}, ${after === 0 ? 'early' : `after ${after}`}`,
    unit: 'ms',
    target,
    measure: (rounds) =>
      atSite(scenario, (site) =>
        interleave(
          Math.ceil(rounds / 5),
          () => timeBareNode(site),
          async () => {
            const requests = await site.waymark().done;
            return median(all.slice(after).map((step) => stepTime(requests, step)));
          },
        ),
      ),
  };
}

export const STEP_ROWS: Row[] = [
  steps('read', 0, 0.15),
  steps('read', 200, 0.15),
  steps('shell', 0, 0.8),
  steps('shell', 200, 0.8),
];
