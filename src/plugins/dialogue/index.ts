import type { Plugin } from '../../api.ts';

/** The ways in which the model turns to a person. */
export const dialogue: Plugin = (host) => {
  host.tool<{ question: string; options?: string[] }>({
    name: 'ask_user',
    description: 'Ask the user what only they can decide, and wait for the answer.',
    permission: 'read-only',
    input: {
      type: 'object',
      properties: {
        question: { type: 'string' },
        options: { type: 'array', items: { type: 'string' } },
      },
      required: ['question'],
    },
    run({ question, options }, { call, ask }) {
      const { text } = ask({ key: `question ${call}`, kind: 'question', text: question, options });
      return `The user answered: ${text}`;
    },
  });

  host.tool<{ command: string }>({
    name: 'propose_check',
    description:
      'Suggest a command that would verify the result. It counts only if the user accepts it.',
    permission: 'read-only',
    input: {
      type: 'object',
      properties: { command: { type: 'string', minLength: 1 } },
      required: ['command'],
    },
    async run({ command }, { propose }) {
      await propose({ kind: 'run', subject: command });
      return 'The user will see the proposal with your answer. Go on.';
    },
  });

  host.tool<{ reason: string }>({
    name: 'give_up',
    description: "End the run when the task can't honestly be done. Say what is in the way.",
    permission: 'read-only',
    input: { type: 'object', properties: { reason: { type: 'string' } }, required: ['reason'] },
    run: ({ reason }) => ({ text: 'The run has stopped.', stop: `The model gave up: ${reason}` }),
  });
};
