/** The decision record. It replaces nothing but an unedited record of the same task. */

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { digest } from '../../core/digest.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { inspect, textOf } from '../../machinery/disk.ts';
import { fenced } from '../../machinery/markdown.ts';
import { type Advice, APPROACHES } from './advice.ts';
import type { Placement } from './axes.ts';

const SEAL = /<!-- waymark locate \w+ -->\n$/;

export function requireFree(file: string, task: string): void {
  const stats = inspect(file);
  if (!stats) return;
  const text = textOf(file);
  if (stats.isFile() && (stats.size === 0 || text === sealed(text.replace(SEAL, ''), task))) return;
  throw new InputError(
    `--record would overwrite ${file}, which is not an unedited record of this task. Give a new name.`,
  );
}

export function writeRecord(
  file: string,
  task: string,
  decision: Placement & Advice,
  source: string,
): void {
  requireFree(file, task);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, sealed(recordOf(task, decision, source), task));
  } catch (error) {
    throw new InputError(`--record needs a file that can be written. ${messageOf(error)}`);
  }
}

function sealed(body: string, task: string): string {
  return `${body}<!-- waymark locate ${digest(task + body)} -->\n`;
}

function recordOf(task: string, decision: Placement & Advice, source: string): string {
  const { context, task: kind, autonomy, why, use, skip, approach, command } = decision;
  return `# Decision: how to work on this task

${new Date().toISOString().slice(0, 10)}. ${source}

## Task

${fenced(task)}

## Decision

${APPROACHES[approach]}

Context ${context}, task \`${kind}\`, autonomy \`${autonomy}\`. ${why.replace(/[<[\\]/g, '\\$&')}

${use.map((one) => `- Use ${one}.`).join('\n')}
- Leave out ${skip.join(', ')}.

${fenced(command)}

`;
}
