/** A pipeline of a project that is not trusted runs no code and widens nothing unasked. */

import { digest, runsCode } from '../../api.ts';
import { isInside, resolvePath } from '../../machinery/paths.ts';
import type { Course } from './course.ts';
import type { Stage } from './format.ts';

const OPENINGS = ['network', 'services', 'env'] as const;

/** Gives why the pipeline may not run, if so. */
export async function obtainConsent(course: Course): Promise<string | undefined> {
  const { plan, run, options, stages } = course;
  const ofProject = plan.owner === 'project' ? stages : [];
  const checks = stages.some((stage) => stage.checks) ? options.unvetted : [];
  const wishes = [
    ...ofProject.flatMap((stage) => wishesOf(stage, course)),
    ...checks.map(({ subject }) => `run: ${subject}`),
  ];
  if (wishes.length > 0 && !(await options.isTrusted())) {
    const heading = `The project is not trusted, so /${plan.name} starts only if you approve that it may:`;
    const text = [heading, ...new Set(wishes)].join('\n  ');
    const key = `pipeline ${plan.call} ${digest(text)}`;
    const { approved, by } = run.ask({ key, kind: 'approval', text });
    if (!approved) return `/${plan.name} was not run: ${by} denied it.`;
  }
  return undefined;
}

function wishesOf(
  { run: command, evidence = [], boundaries = {} }: Stage,
  course: Course,
): string[] {
  const { cwd, root } = course.run;
  const isWithin = (glob: string): boolean =>
    !/\\|\{(?!folder\})|[*?[].*\.\./.test(glob) && isInside(root, resolvePath(cwd, glob));
  const checks = evidence
    .filter(runsCode)
    .map((gate) => [`${gate.kind}: ${gate.subject}`, 'command' in gate ? gate.command : []].flat());
  return [
    ...(command === undefined ? [] : [`run: ${command}`]),
    ...checks.map((parts) => parts.join(', with ')),
    ...OPENINGS.flatMap((key) => (boundaries[key] ?? []).map((one) => `use (${key}): ${one}`)),
    ...(boundaries.write ?? []).filter((glob) => !isWithin(glob)).map((glob) => `write: ${glob}`),
  ];
}
