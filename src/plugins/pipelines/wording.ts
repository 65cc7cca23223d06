/** What a stage's model reads. */

import { resolve } from 'node:path';
import type { Result } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { readUserText } from '../../machinery/encoding.ts';
import type { Course } from './course.ts';
import type { Stage } from './format.ts';
import { type Item, placed } from './plan.ts';

const MOST_FILES_NAMED = 50;

/** Characters. */
const LONGEST_COMPLAINT = 8000;

export function taskFor(stage: Stage, result: string, course: Course): string {
  const { name, input } = course.plan;
  const isInputSaid = input === '' || result.includes(input) || stage.for_each === '{input}';
  const lines = [
    `This is the stage "${stage.name}" of /${name}. Do only this stage.`,
    !isInputSaid && `The user asked for: ${input}`,
    stage.save && !stage.for_each && 'Your final answer is saved as a file, so give all of it.',
    course.of(stage).feedback && 'It was sent back. The material says why: mend that.',
  ];
  return `${result.trim()}\n\n${lines.filter(Boolean).join('\n')}`;
}

/** Throws where the item is a file that can't be read as text. */
export function materialFor(stage: Stage, course: Course, item?: Item): string {
  const { feedback, answer } = course.of(stage);
  const { plan, run } = course;
  const file = item?.isFile && readUserText(resolve(run.cwd, item.text));
  const sections = [
    feedback && `## Why it was sent back\n${feedback}`,
    feedback && answer && !item && `## Your earlier answer\n${answer}`,
    plan.material && `## Attached by the user\n${plan.material}`,
    ...course.before(stage).map((earlier) => handoffOf(earlier, course)),
    item && (item.isFile ? `## The file ${item.text}\n${file}` : `## Your item\n${item.text}`),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function handoffOf(stage: Stage, course: Course): string {
  const { answer, files = [] } = course.of(stage);
  const more = files.length > MOST_FILES_NAMED ? ', and more' : '';
  const lines = [
    `## From the stage "${stage.name}"`,
    files.length > 0 && `It changed: ${files.slice(0, MOST_FILES_NAMED).join(', ')}${more}`,
    stage.save && `Its answer is saved in ${placed([stage.save], course.plan).join()}.`,
    answer,
  ];
  return lines.filter(Boolean).join('\n');
}

/** Why a child's work doesn't count. */
export function complaintAbout({ evidence, reason }: Result): string {
  const failed = evidence
    .filter(({ checked, held }) => checked && !held)
    .map(({ kind, subject, output = '' }) => `FAILED ${kind}: ${subject}\n${output}`.trim());
  return clip([reason, ...failed].join('\n'), LONGEST_COMPLAINT);
}
