import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Parts } from '../compose.ts';
import { digest } from '../core/digest.ts';
import { asMaterial } from '../core/wording.ts';
import { clip } from '../machinery/clip.ts';

/** Characters. */
const LONGEST_INLINE = 200_000;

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
  // About a quarter of the window for English, and most of it for Chinese.
  const room = Math.min(parts.window, LONGEST_INLINE);
  if (text.length <= room) return asMaterial(text);

  const file = join(folder, `material-${digest(text)}.txt`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(file, text, { mode: 0o600 });
  const excerpt = clip(text, Math.floor(room / 4));
  return `${asMaterial(excerpt)}\nThat is a part of the material. All of it is in ${file}`;
}
