/** Asks before the start for the hosts that the work can be seen to need, so that no night waits for them. */

import { canonical, type Grant, type RunContext, withGrant } from '../../api.ts';
import type { TaskFolder } from './folder.ts';

/** What a command would connect to beyond the run's boundaries, if anything. */
export type Foresee = (command: string, run: RunContext) => Promise<Grant | undefined>;

const CODE = /^ *```(?:sh|bash|shell|console)?\r?\n([^]*?)^ *```|`([^`\n]+)`/gm;
const MOST_COMMANDS = 50;

export async function askAhead(
  foresee: Foresee,
  folder: TaskFolder,
  run: RunContext,
): Promise<void> {
  // Later, the plan is the model's own writing. In `auto`, nobody is asked.
  if (run.step > 0 || run.setup.autonomy === 'auto') return;

  let widened = run.contract;
  const lines: string[] = [];
  for (const command of commandsIn(`${run.contract.result}\n${folder.read('plan.md')}`)) {
    const grant = await foresee(command, run);
    if (!grant) continue;
    widened = withGrant(widened, grant);
    lines.push(
      `  ${[...(grant.network ?? []), ...(grant.services ?? [])].join(', ')}, for: ${command}`,
    );
  }
  if (lines.length === 0) return;

  const text = [
    'The task or its plan names commands that connect beyond the boundaries. Open these for the whole goal?',
    ...lines,
    'If you deny, the goal starts all the same, and waits when it comes to one.',
  ].join('\n');
  const answer = run.ask({ key: `ahead ${canonical(lines)}`, kind: 'approval', text });
  if (answer.approved) await run.amend(widened, answer.by);
}

function commandsIn(markdown: string): string[] {
  const code = [...markdown.matchAll(CODE)].flatMap(([, block, span]) =>
    (block ?? span ?? '').split('\n'),
  );
  const commands = code
    .map((line) => line.trim().replace(/^\$ /, ''))
    .filter((line) => line.includes(' '));
  return [...new Set(commands)].slice(0, MOST_COMMANDS);
}
