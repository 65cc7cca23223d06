import { InputError } from '../../../core/errors.ts';
import type { Progress } from '../../../core/ports.ts';
import { sizeOf } from '../../../core/tokens.ts';
import { isFinished } from '../../resume.ts';
import type { Conversation } from '../conversation.ts';
import type { Command } from './command.ts';

export const CONTEXT_COMMANDS: readonly Command[] = [
  { name: 'context', summary: 'Show what fills the context, and its cost', when: 'now', run: xray },
  {
    name: 'compact',
    summary: 'Go on in a fresh context with the contract and a summary',
    when: 'queue',
    run: compact,
  },
  {
    name: 'handoff',
    hint: '[FILE]',
    summary: 'Write the state of the work to a file for another run',
    when: 'queue',
    run: handOff,
  },
];

async function xray(_input: string, { thread, caller, front }: Conversation): Promise<void> {
  const [{ xrayRun }, { describeXray }] = await Promise.all([
    import('../../xray.ts'),
    import('../../xray-text.ts'),
  ]);
  const found = await xrayRun(thread.requireRun(), caller);
  const last = found.requests.at(-1);
  const plain = (_colour: string, text: string): string => text;
  front.tell(last ? describeXray(found, last, plain) : 'The model has answered no request yet.');
}

async function compact(input: string, talk: Conversation): Promise<void> {
  const { thread, front } = talk;
  if (input !== '') {
    throw new InputError(
      '/compact takes no words. What must be kept belongs in a message or a /constraint.',
    );
  }
  const before = thread.state;
  // Resuming any other run would set it to work again.
  if (!before || !isFinished(before)) {
    await thread.resume({ compact: true, stay: true }, talk.caller);
    return front.tell('A fresh context opens with the next step.');
  }
  await talk.resume({ compact: true });
  const { conversation } = thread.state ?? before;
  if (conversation.outgrown !== undefined) return;
  front.tell(
    `The context went from ${sizeOf(before.conversation)} to ${sizeOf(conversation)} tokens.`,
  );
}

async function handOff(input: string, { thread, caller, front }: Conversation): Promise<void> {
  const run = thread.requireRun();
  const handoff = await import('../../handoff.ts');
  const onProgress = (progress: Progress): void =>
    progress.type === 'notice' ? front.tell(progress.text) : front.onProgress?.(progress);
  const file = handoff.handoffPath(input || 'handoff.md', caller);
  await handoff.handOff(run, file, { ...caller, onProgress });
}
