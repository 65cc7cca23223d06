/** Takes the model's place in a child: runs a program, or gives an answer that is there already. */

import type { Json, Report, RunContext } from '../../api.ts';

type Brief = { readonly command: string; readonly time: number } | { readonly answer: string };

export const PROGRAM_FAILED = 'The program failed.';

export async function standIn(given: Json, run: RunContext): Promise<Report> {
  const brief = given as Brief;
  if ('answer' in brief) return { answer: brief.answer };

  const { command, time } = brief;
  for (let tries = 1; ; tries++) {
    const { text, error } = await run.invoke(`program-${tries}`, 'bash', {
      command,
      timeout: time / 1000,
    });
    if (error === undefined) return { answer: text };
    if (error === 'outcome_unknown' && mayRunAgain(`${tries}`, command, run)) continue;
    if (error === 'outcome_unknown') return { answer: '', stop: NOT_AGAIN };
    return { answer: '', stop: `${PROGRAM_FAILED} ${/^message: (.*)/ms.exec(text)?.[1] ?? text}` };
  }
}

export const NOT_AGAIN = 'Its program may have run already, and was not run again.';

export function mayRunAgain(key: string, command: string, run: RunContext): boolean {
  const text = `This program was begun before, and may have had its effect. Run it again?\n  ${command}`;
  return run.ask({ key: `program ${key}`, kind: 'approval', text }).approved ?? false;
}
