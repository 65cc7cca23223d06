import { beforeLastChange } from '../../../core/last-change.ts';
import { count } from '../../../core/limits.ts';
import type { RunSummary } from '../../../core/ports.ts';
import { firstChars } from '../../../machinery/clip.ts';
import { listRuns } from '../../runs.ts';
import { describeFork, describeUndo } from '../../undo-text.ts';
import type { Conversation } from '../conversation.ts';
import type { Choice } from '../types.ts';
import type { Command } from './command.ts';

const MOST_RUNS = 50;

const ON_CONFLICT = [{ label: 'Leave these files, and undo the rest' }, { label: 'Undo nothing' }];

export const RUN_COMMANDS: readonly Command[] = [
  {
    name: 'undo',
    hint: '[all|STEP]',
    summary: 'Put back the files that the last turn changed',
    when: 'queue',
    run: undo,
  },
  {
    name: 'fork',
    hint: '[STEP]',
    summary: 'Go on in a copy of this conversation',
    when: 'queue',
    run: fork,
  },
  {
    name: 'resume',
    hint: '[RUN]',
    summary: 'Take up an earlier conversation',
    when: 'queue',
    run: resume,
  },
  { name: 'new', summary: 'Begin a new conversation', when: 'queue', run: begin },
];

async function undo(input: string, talk: Conversation): Promise<void> {
  const { thread, caller, front } = talk;
  const run = thread.requireRun();
  const { undoRun } = await import('../../undo.ts');
  const named = input.toLowerCase() === 'all' ? 0 : input;
  const step = input === '' ? beforeLastChange(await thread.load(run, caller)) : named;
  const report = await undoRun(run, { step }, caller);
  front.tell(describeUndo(report));
  if (report.status === 'refused' && (await talk.choose('Undo the rest?', ON_CONFLICT)) === 0) {
    front.tell(describeUndo(await undoRun(run, { step, skipConflicts: true }, caller)));
  }
  await thread.load(run, caller);
}

async function fork(input: string, talk: Conversation): Promise<void> {
  const { thread, caller } = talk;
  const { forkRun } = await import('../../fork.ts');
  const report = await forkRun(thread.requireRun(), { step: input || undefined }, caller);
  if (report.run !== null) await talk.switchTo(thread.setup({}), report.run);
  talk.front.tell(describeFork(report));
}

async function resume(input: string, talk: Conversation): Promise<void> {
  if (input !== '') return talk.takeUp(input);
  const found = await listRuns(talk.caller, { all: false, limit: MOST_RUNS });
  const runs = found.filter(({ run }) => run !== talk.thread.run);
  if (runs.length === 0) return talk.front.tell('There is no other run in this workspace.');
  const picked = runs[(await talk.choose('Resume which run?', runs.map(choiceOf))) ?? -1];
  if (picked) await talk.takeUp(picked.run);
}

function choiceOf({ run, task, status, steps, started }: RunSummary): Choice {
  const when = new Date(started).toLocaleString('sv').slice(0, 16);
  return {
    label: firstChars(task.replace(/\s+/g, ' '), 100),
    detail: [run, status, count(steps, 'step'), when].join(' · '),
  };
}

/** The model and the autonomy stay as they are now. */
function begin(_input: string, talk: Conversation): Promise<void> {
  const { taskFile: _taskFile, material: _material, ...flags } = talk.flags;
  const { model, baseUrl, contextWindow, toolCalls, autonomy } = talk.thread.setup(talk.defaults);
  return talk.switchTo({ ...flags, model, baseUrl, contextWindow, toolCalls, autonomy });
}
