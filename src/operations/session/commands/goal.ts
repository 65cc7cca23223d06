import { InputError } from '../../../core/errors.ts';
import type { TaskFile } from '../../../settings/task-file.ts';
import type { Conversation } from '../conversation.ts';
import type { Command } from './command.ts';

export const GOAL_COMMAND: Command = {
  name: 'goal',
  hint: 'TASK',
  summary: 'Work in rounds of fresh context until the evidence holds',
  when: 'queue',
  run: goal,
};

/** A goal is a run of its own, under this conversation's checks, constraints and boundaries. */
async function goal(input: string, talk: Conversation): Promise<void> {
  const [, name, task = input] = /^--name[ =](\S+)\s*([^]*)$/.exec(input.trim()) ?? [];
  if (!name && task.trim() === '') {
    throw new InputError('Give the task, as in: /goal Port the parser. Or: /goal --name NAME');
  }
  const { thread } = talk;
  const { contract, setup } = await thread.terms(talk.caller);
  const { evidence, constraints, boundaries } = contract;
  const terms = { evidence, constraints, boundaries } as Partial<TaskFile>;
  const options = {
    ...thread.options,
    ...setup,
    material: thread.attached.join('\n\n') || undefined,
    revise: undefined,
    taskFile: undefined,
    name,
    task,
    terms,
  };
  const { startGoal } = await import('../../goal/index.ts');
  if (thread.run) await talk.switchTo({});
  try {
    await talk.follow((caller) => startGoal(options, caller));
  } catch (error) {
    if (thread.run && !talk.thread.run) await talk.switchTo({}, thread.run);
    throw error;
  }
}
