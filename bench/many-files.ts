/** `/actions` on 1,000 notes: the time for each of the last files against each of the first. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedServer } from '../test/support/scripted-server/index.ts';
import type { Figure, Row } from './row.ts';
import { inScratch, MODELS, ROOT } from './site.ts';

const FILES = 1000;
const SAMPLE = 200;

const ACTION = { action: 'Ship it', owner: 'Ops', due: 'unknown', quote: 'Ops will ship it' };

async function play(folder: string): Promise<Figure> {
  const cwd = join(folder, 'project');
  mkdirSync(join(cwd, 'notes'), { recursive: true });
  for (let file = 0; file < FILES; file++)
    writeFileSync(join(cwd, 'notes', `${file}.md`), `Meeting ${file}. ${ACTION.quote}.`);

  const times: number[] = [];
  const server = await scriptedServer(() => {
    times.push(performance.now());
    return JSON.stringify({ actions: [ACTION] });
  });
  try {
    const task = ['run', '/actions notes', '--max-steps', `${FILES}`];
    const model = ['--model', MODELS.chat, '--base-url', server.url];
    const child = spawn(process.execPath, [join(ROOT, 'bin', 'waymark.cjs'), ...task, ...model], {
      cwd,
      env: { PATH: process.env.PATH, HOME: folder },
      stdio: 'ignore',
    });
    const [code] = await once(child, 'exit');
    if (code !== 0) throw new Error(`The pipeline ended with exit code ${code}.`);
    const paceFrom = (first: number): number => (times[first + SAMPLE] - times[first]) / SAMPLE;
    return { value: paceFrom(FILES - SAMPLE - 1), base: paceFrom(0) };
  } finally {
    await server.close();
  }
}

export const MANY_FILES_ROW: Row = {
  name: 'pipeline: each of 1,000 files',
  unit: 'ms',
  target: 2,
  isSlow: true,
  measure: () => inScratch(play),
};
