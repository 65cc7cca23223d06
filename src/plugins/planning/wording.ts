import { join } from 'node:path';
import { type Planning, tagged } from '../../api.ts';
import { displayPath } from '../../machinery/paths.ts';

const TASK_FORMAT = `result: |
  What is true once the work is done.
evidence:                  # what proves it; prefer a command that fails today
  - run: npm test          # exits 0; optional: cwd, timeout
  - file: out/report.md    # exists and is not empty; optional: contains
  - human: The tone suits the customer.   # only for what no program can tell
constraints:
  - "A rule that the work must keep."
boundaries:                # optional; ask for no more than the work needs
  write: ["src/**"]        # default: the whole workspace
  protect: ["test/old/**"]
  network: []              # hosts that commands may reach; likewise services (ports), env (secrets)
stop: { steps: 100, time: 30m }   # optional; add cost (dollars) only if the user names one`;

export const INTERVIEW =
  'Keep to what the user said while this was planned. Where two points differ, the later one holds.';

const OWN_OUTLINE =
  'the decisions and their reasons, what is out of scope, the steps in order with the files that each touches and how to tell that it worked, the failure cases, and the open points.';

export function instructions({ folder, template }: Planning, cwd: string): string {
  const path = (name: string): string => displayPath(cwd, join(folder, name));
  const outline = template
    ? `the user's template, filled in. Keep each of its headings, write under each, and replace each placeholder.\n${tagged('material', template)}`
    : OWN_OUTLINE;
  return `In this run you plan the task, and do not do it. All is read-only but the two files below, which you write with write and edit. Whoever does the work will see those two files and nothing of this conversation, so put in them all that the user said that matters.
1. Look at the project first. Never ask what you can read.
2. Interview the user with ask_user: one question at a time, the one that most changes the work first, with options where there are any and your advice first among them. Challenge vague words ("fast", "simple", "all": how much, measured how?), limits (sizes, what must not change, what is out of scope) and failure cases (bad input, a part that is down, a stop halfway). Say so when two wishes conflict. Stop once no answer would change the plan.
3. Never guess. Write what is still unknown as [OPEN: the question], in the place where it matters.
4. Write ${path('task.yaml')}, with only the keys below. The values are examples; put quotes around any with a colon or a bracket. Copy into it, word for word, any checks, constraints and boundaries that Waymark lists with the task. When you answer, Waymark adds the user's own words as a last constraint, so read the file again before you edit it.
${TASK_FORMAT}
5. Write ${path('plan.md')}: ${outline}
6. Answer with the plan in a few lines. Waymark then checks the files and asks the user for approval, so don't ask for it yourself.`;
}

export function sentBack(faults: readonly string[]): string {
  const list = faults.map((fault) => `- ${fault}`).join('\n');
  return `The plan is not ready for approval:\n${list}\nMend the files, then answer again.`;
}

export function denied(reason: string | undefined): string {
  if (!reason) return 'The user did not approve the plan. Ask them what should change.';
  return `The user did not approve the plan. They said: ${reason}\nChange the files to suit, asking where that is unclear, then answer again.`;
}
