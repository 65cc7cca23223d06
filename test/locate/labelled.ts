import { readFileSync } from 'node:fs';
import { placeByRules } from '../../src/operations/locate/rules.ts';

export const NO_FACTS = { documents: 0, named: [], skills: [], checks: [] };
const AXES = ['context', 'task', 'autonomy'];

/** Scores the rules on a model-labelled set: a line holds the three axes and the task. */
export function score(set) {
  const lines = readFileSync(new URL(`${set}.tsv`, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const right = { context: 0, task: 0, autonomy: 0, all: 0 };
  const misses = [];
  for (const line of lines) {
    const labels = line.split('\t');
    const placed = placeByRules(labels[3], NO_FACTS);
    const hits = AXES.filter((axis, index) => placed[axis] === labels[index]);
    for (const axis of hits) right[axis]++;
    if (hits.length === AXES.length) right.all++;
    else misses.push(`${line} → ${AXES.map((axis) => placed[axis]).join(' ')}`);
  }
  return { total: lines.length, right, misses };
}
