import { Excerpt } from './excerpt.mjs';
import { eachLine, printable } from './log-lines.mjs';

export const MOST_STEPS = 3;

/** GitLab runs these after a failure, before it says that the job failed. */
const CLEAN_UP = /^(?:after_script|cleanup_file_variables|\w+_on_failure)$/;
const GITLAB_VERDICT = /^ERROR: Job failed/;
const GITHUB_STEP = /^(?:Run |Post job cleanup\.$)/;

/**
 * Reads a log once. Gives the first `failed` steps, each `{ name, excerpt }`, their full `count`,
 * and an excerpt of the `whole` log for when no step is marked as failed.
 */
export async function failedSteps(path) {
  const whole = new Excerpt();
  const failed = [];
  let count = 0;
  let lines = 0;
  let step = { name: 'start of the job', excerpt: new Excerpt() };
  let inGitlab = false;
  let cleaningUp = false;

  await eachLine(path, (line) => {
    lines = line.number;
    if (line.section) {
      inGitlab = true;
      cleaningUp ||= CLEAN_UP.test(line.section);
    }
    const verdict = GITLAB_VERDICT.test(line.text);
    if (cleaningUp && !verdict) return;

    const name = inGitlab ? gitlabStep(line) : githubStep(line, step);
    if (name)
      step = {
        name: printable(name),
        origin: originOf(line) ?? step.origin,
        excerpt: new Excerpt(),
      };
    step.excerpt.add(line);
    if (count === 0) whole.add(line);

    if ((verdict || line.marker === 'error') && !step.failed) {
      step.failed = true;
      if (++count <= MOST_STEPS) failed.push(step);
    }
    if (verdict) cleaningUp = false;
  });
  return { failed, count, whole, lines };
}

/** The name of the step that this line starts, if it starts one. A script's command is a step. */
function gitlabStep({ section, text }) {
  if (text.startsWith('$ ')) return text;
  return section && /^(?:prepare|get|restore|download|step|build|archive|upload)_/.test(section)
    ? section
    : undefined;
}

const originOf = ({ job, step }) => job && `${job} / ${step}`;

/** `gh` names most steps. In the others, and in a downloaded log, a group starts each. */
function githubStep(line, current) {
  const isNew = line.job && originOf(line) !== current.origin;
  if (line.job && line.step !== 'UNKNOWN STEP') return isNew ? originOf(line) : undefined;
  const starts =
    GITHUB_STEP.test(line.text) && (line.marker === 'group' || line.text.startsWith('Post'));
  if (starts) return line.job ? `${line.job} / ${line.text}` : line.text;
  return isNew ? line.job : undefined;
}
