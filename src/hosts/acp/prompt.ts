import { fileURLToPath } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import { InputError } from '../../core/errors.ts';
import { orNothing } from '../../machinery/disk.ts';
import { decodeText } from '../../machinery/encoding.ts';
import { imageIn } from '../../machinery/images.ts';
import { displayPath } from '../../machinery/paths.ts';
import type { Words } from '../../operations/session/types.ts';

/** Only what the person typed becomes their words. What the editor attached is data. */
export function wordsOf(blocks: readonly ContentBlock[], cwd: string): Words {
  const parts = blocks.map((block) => partOf(block, cwd));
  const text = parts
    .map((part) => part.text)
    .reduce(
      (all, next) => (/\s$/.test(all) || /^\s/.test(next) ? all + next : `${all} ${next}`),
      '',
    )
    .trim();
  if (text === '') throw new InputError('The message is empty.');
  return {
    text,
    material: parts.flatMap(({ material }) => material ?? []).join('\n\n') || undefined,
    images: parts.flatMap(({ images }) => images ?? []),
  };
}

function partOf(block: ContentBlock, cwd: string): Words {
  switch (block.type) {
    case 'text':
      return { text: block.text };
    case 'image':
      return ofBytes(block.data, 'image');
    case 'resource_link': {
      // As a mention, the file is read under the same rules as any other.
      const { path, lines } = placeIn(block.uri, cwd);
      return { text: path ? `@"${path}"${lines}` : block.uri };
    }
    case 'resource': {
      const { resource } = block;
      const { path = resource.uri, lines } = placeIn(resource.uri, cwd);
      const name = path + lines;
      return 'text' in resource ? ofText(resource.text, name) : ofBytes(resource.blob, name);
    }
    case 'audio':
      throw new InputError('Waymark takes no audio. Send text, files or images.');
  }
}

function ofText(text: string, name: string): Words {
  return { text: `[${name}]`, material: `From the editor, ${name}:\n${text}` };
}

function ofBytes(base64: string, name: string): Words {
  const bytes = Buffer.from(base64, 'base64');
  const image = imageIn(bytes, name);
  if (image) return { text: `[${name}]`, images: [image] };
  const text = name === 'image' ? undefined : decodeText(bytes)?.text;
  if (text !== undefined) return ofText(text, name);
  throw new InputError(
    `The attached ${name} is no text, PNG, JPEG, GIF or WebP. Convert it first.`,
  );
}

/** Editors mark a selection as `#L3:9` or `#L3-L9`. */
function placeIn(uri: string, cwd: string): { path?: string; lines: string } {
  const file = orNothing(() => fileURLToPath(uri));
  if (file === undefined) return { lines: '' };
  const [, first, last = first] = /#L(\d+)(?:[:-]L?(\d+))?$/.exec(uri) ?? [];
  return { path: displayPath(cwd, file) || '.', lines: first ? ` (lines ${first}-${last})` : '' };
}
