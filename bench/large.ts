/** What a shell step costs more in a repository of 50,000 files. The base is its `git status`. */

import { type Figure, interleave, median, type Row } from './row.ts';
import { atSite, type Site } from './site.ts';

const FILES = 50_000;
const STEPS = 7;

/** Each call changes a file, so that no scan comes out empty. */
const CALLS = Array.from({ length: STEPS }, (_, step) => ({
  name: 'bash',
  arguments: { command: `echo $$ >> notes.txt; echo mark-${step}-` },
}));

function manyFiles(): Record<string, string> {
  const files = Array.from({ length: FILES }, (_, index) => [
    `p${Math.floor(index / 1000)}/d${Math.floor(index / 20)}/f${index}.ts`,
    `// ${index % 100}\n`.padEnd(1000, 'x'),
  ]);
  return Object.fromEntries(files);
}

/** From one request to the next, since the scan runs while a request is out. */
async function stepTime(site: Site): Promise<number> {
  const requests = await site.waymark().done;
  const times = CALLS.map((_, step) => {
    const next = requests[step + 1];
    if (!next.last.includes(`mark-${step}-`)) throw new Error(`A step failed: ${next.last}`);
    return next.at - requests[step].at;
  });
  return median(times);
}

async function extraTime(thinking: number, rounds: number): Promise<Figure> {
  const small = await atSite({ calls: CALLS, thinking }, stepTime);
  return atSite({ calls: CALLS, thinking, files: manyFiles() }, (site) =>
    interleave(
      Math.ceil(rounds / 7),
      async () => median(CALLS.map(() => site.timeGitStatus())),
      async () => (await stepTime(site)) - small,
    ),
  );
}

function row(name: string, thinking: number, target: number): Row {
  const measure = (rounds: number): Promise<Figure> => extraTime(thinking, rounds);
  return { name: `50,000 files: ${name}`, unit: 'ms', target, isSlow: true, measure };
}

export const LARGE_ROWS: Row[] = [row('instant model', 0, 1), row('model of 1 s', 1000, 0.1)];
