/** How a turn's end is put to an editor. */

import type { StopReason } from '@agentclientprotocol/sdk';
import type { Result } from '../../core/result.ts';
import { fenced } from '../../machinery/markdown.ts';
import { describeDetails, describeStatus } from '../cli/verdict.ts';

export function verdictOf(result: Result): string {
  const { waiting, proposed } = result;
  const status = describeStatus(result, (_colour, word) => `**${word}**`);
  const lines = [
    ...describeDetails(result, (_colour, text) => text).map((line) => line.replace(/^ {2}/, '')),
    ...proposed.map((command) => `The model proposes a check. To accept it: /check ${command}`),
    ...(waiting ? [waiting.text, ...waiting.options.map((option) => `- ${option}`)] : []),
  ];
  const block = lines.length > 0 ? `\n\n${fenced(lines.join('\n'))}` : '';
  const next =
    waiting?.kind === 'question' ? 'Reply with your answer.' : 'Send a message to go on.';
  return `${status}${waiting ? ` ${next}` : ''}${block}`;
}

/** Never `refusal`: an editor then drops the prompt from its history, and Waymark keeps it. */
export function stopReasonOf(result: Result | undefined, atLimit = false): StopReason {
  if (result?.status === 'cancelled') return 'cancelled';
  return result?.status === 'stopped' && atLimit ? 'max_turn_requests' : 'end_turn';
}
