/** Gives the model the files that the user names with `@`. */

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Image, type Layout, messageOf, type RunContext, tokensOf } from '../../api.ts';
import { loadImage } from '../../machinery/images.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import { asText, excerptOf, locate, startOf } from './excerpt.ts';
import { enter } from './nested.ts';
import { mentionsIn } from './references.ts';
import { statOf } from './sources.ts';
import { notAttached, readOn } from './wording.ts';

interface Material {
  readonly path: string;
  readonly name: string;
  readonly text: string;
  readonly image?: Image;
}

/** For all the files of one message. */
const SHARE_OF_WINDOW = 1 / 4;
const MOST_TOKENS = 50_000;
const TOKENS_PER_IMAGE = 1500;

/** The run cuts a handoff itself, and spares the user's words in it. */
const HANDOFF = /^# Handoff\n[^]*<\/user-words>/;

export async function attachMentioned(
  words: string,
  run: RunContext,
  layout: Layout,
): Promise<void> {
  const at = (name: string): string => locate(name, run.cwd, layout);
  const found = new Map<string, Material>();
  for (const { name, exists } of mentionsIn(words, (name) => statOf(at(name)) !== undefined)) {
    try {
      if (!exists) throw new Error('There is no such file or folder.');
      const path = resolvePath(run.cwd, at(name));
      found.set(path, load(path, run));
    } catch (error) {
      const text = notAttached(name, messageOf(error));
      run.show({ type: 'notice', text });
      await run.note('attachment', text, name);
    }
  }

  const materials = [...found.values()];
  const room = Math.min(MOST_TOKENS, run.window * SHARE_OF_WINDOW);
  const share = fairShare(materials.map(costOf), room);
  for (const material of materials) await give(material, share, run);
  await enter(
    materials.map(({ path }) => ({ kind: 'read', target: path })),
    run,
  );
}

function load(path: string, run: RunContext): Material {
  if (!run.mayRead(path)) throw new Error('The run may not read it without approval.');
  const name = displayPath(run.cwd, path);
  const stats = statSync(path);
  if (stats.isDirectory()) return { path, name, text: listingOf(path, run) };
  const start = startOf(path);
  const image = loadImage({ path, name, size: stats.size }, start);
  return { path, name, image, text: image ? image.mediaType : run.mask(asText(start)) };
}

function listingOf(folder: string, run: RunContext): string {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => run.mayRead(join(folder, name)))
    .map((entry) => entry.name.replace(/[\r\n]/g, '?') + (entry.isDirectory() ? '/' : ''))
    .sort()
    .join('\n');
}

function costOf({ text, image }: Material): number {
  return image ? TOKENS_PER_IMAGE : tokensOf(text);
}

/** The most that one file may take: the small ones stay whole, and the large ones share the rest. */
function fairShare(costs: readonly number[], room: number): number {
  let left = room;
  for (const [index, cost] of costs.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (costs.length - index));
    if (cost > share) return share;
    left -= cost;
  }
  return room;
}

function give(material: Material, share: number, run: RunContext): Promise<void> {
  const { name, text, image } = material;
  if (costOf(material) <= share || HANDOFF.test(text))
    return run.attach(name, text, image && [image]);
  const { text: head, nextLine = 1 } = excerptOf(text, share);
  run.show({
    type: 'notice',
    text: `@${name} is over its limit of ${share} tokens. The model can read the rest.`,
  });
  return run.attach(name, `${head}\n${readOn(name, nextLine)}`);
}
