/** Past a limit the model can't be asked for its account, so the round's dead ends come from the journal. */

import { type Message, type Standing, textOf } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';

const HEADING = 'The last round has no account. Its last steps, from the journal:';
const MOST_LINES = 30;

/** Characters. */
const LONGEST_LINE = 240;

export function withTrail(account: string, { past, result }: Standing): string {
  const lines = past.prompt.messages.flatMap(linesOf).slice(-MOST_LINES);
  if (lines.length === 0 || result.status === 'verified' || result.status === 'answered')
    return account;
  const [earlier = ''] = account.split(HEADING);
  const trail = lines.map((line) => `- ${firstChars(line.replaceAll(/\s+/g, ' '), LONGEST_LINE)}`);
  return [earlier.trim(), '', HEADING, ...trail].join('\n').trim();
}

function linesOf(message: Message): string[] {
  if (message.role === 'user') return [];
  if (message.role !== 'assistant') return message.failed ? [`Failed: ${message.text}`] : [];
  const said = textOf(message.parts).trim();
  const calls = message.parts.filter((part) => part.type === 'call');
  return [
    ...(said ? [`Said: ${said}`] : []),
    ...calls.map((call) => `Called: ${call.name} ${call.arguments}`),
  ];
}
