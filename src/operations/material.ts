import type { Parts } from '../compose.ts';
import { asUserWords, handoffIn } from '../core/history.ts';
import { roomForMaterial, tokensOf } from '../core/tokens.ts';
import { asMaterial } from '../core/wording.ts';
import { clipToTokens, save } from '../machinery/excerpt.ts';

/**
 * Wraps attached text for the model. What would crowd the window is saved whole in `folder`, and
 * the model gets its head and tail and the path.
 */
export function attach(
  given: string | undefined,
  parts: Parts,
  folder: string,
): string | undefined {
  if (!given?.trim()) return undefined;
  const text = parts.mask(given);
  const room = roomForMaterial(parts.window);
  const handoff = handoffIn(text);
  if (!handoff) return within(room, text, folder);
  return `${asUserWords(handoff.words)}\n${within(room, handoff.rest, folder)}`;
}

function within(room: number, text: string, folder: string): string {
  if (tokensOf(text) <= room) return asMaterial(text);
  const part = asMaterial(clipToTokens(text, room / 4));
  return `${part}\nThat is a part of the material. ${save(text, folder)}`;
}
