/** Writes handoff.md. All but the agent's account and what was added by hand comes from the journal. */

import type { RunContext, Standing } from '../../api.ts';
import { clipToTokens } from '../../machinery/excerpt.ts';
import { formatHandoff, type HandoffFile, parseHandoff } from '../../machinery/handoff-file.ts';
import type { TaskFolder } from './folder.ts';
import { parkedIn } from './questions.ts';
import { withTrail } from './trail.ts';

const FILE = 'handoff.md';

/** Tokens. */
const LONGEST_LIST = 4000;

export interface Handoff extends HandoffFile {
  /** The whole file as another run left it, for this run's first round. */
  readonly inherited?: string;
}

/** Without a new summary, the file's account stands, and the round's trail follows it. */
export function writeHandoff(
  standing: Standing,
  summary: string | undefined,
  folder: TaskFolder,
  run: RunContext,
): Handoff {
  const text = folder.read(FILE);
  const before = parseHandoff(text, `${folder.name}/${FILE}`);
  const isInherited = before.run !== undefined && before.run !== run.id;
  // A run that has done nothing yet knows less than the one before it.
  if (isInherited && run.step === 0) {
    return { ...before, inherited: text.replace(/^<!-- waymark .*\n?/m, '') };
  }
  const account = summary ?? withTrail(before.account || standing.past.summary || '', standing);
  const words = isInherited ? laterWordsIn(text, run) : '';
  const handoff = { run: run.id, account, byHand: `${before.byHand}\n\n${words}`.trim() };
  folder.replace(FILE, formatHandoff(run.mask(factsOf(standing, folder, run)), handoff));
  return handoff;
}

/** What was said to an earlier run beyond the task. Anyone could have written it, so it is a note. */
function laterWordsIn(text: string, { contract }: RunContext): string {
  const [, said = ''] =
    /^## All that the user said.*\n([^]*?)\n## (?:The agent's last|To go on)/m.exec(text) ?? [];
  const later = said.replace(`<user>\n${contract.result}\n</user>`, '').trim();
  return later && `An earlier handoff recorded this as said by the user:\n${later}`;
}

function factsOf(standing: Standing, folder: TaskFolder, run: RunContext): string {
  const { result, round, past, words } = standing;
  const isAtRest = !('reason' in standing);
  const status = isAtRest ? `is ${result.status}: ${result.reason}` : 'was still working.';
  const open = result.evidence.filter(({ held }) => !held);
  const questions = new Set([...parkedIn(run), result.waiting?.text ?? []].flat());
  return [
    `# Handoff\n\nAfter round ${round}, run ${run.id} ${status}`,
    'The task is in task.yaml. Waymark rewrites this file, and keeps the lines that you add.',
    section(
      'What remains',
      open.map(({ kind, subject }) => `- Make this hold (${kind}): ${subject}`).join('\n') ||
        'No evidence is open. See plan.md and progress.md.',
    ),
    section('Input needed next', [...questions].map((text) => `- ${text}`).join('\n') || 'None.'),
    ...[...past.facts, ...words].map(({ heading, text, bulky }) =>
      section(heading, bulky ? clipToTokens(text, LONGEST_LIST) : text),
    ),
    isAtRest && result.answer && section("The agent's last words, unchecked", result.answer),
    section('To go on', `    waymark goal --name ${folder.name.split('/').at(-1)}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function section(heading: string, text: string): string {
  return `## ${heading}\n\n${text}`;
}
