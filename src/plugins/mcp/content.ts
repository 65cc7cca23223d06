/** Turns what a server sends into text and images for the model. */

import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { type Image, type Json, messageOf } from '../../api.ts';
import { sizeInWords } from '../../machinery/encoding.ts';
import { imageIn } from '../../machinery/images.ts';

const MOST_IMAGES = 8;
const VALUES_COMPARED = 50;

export interface Content {
  readonly text: string;
  readonly images?: readonly Image[];
}

export function contentOf(blocks: readonly ContentBlock[]): Content {
  const images: Image[] = [];
  const binary = (data: string, name: string): string => {
    const bytes = Buffer.from(data, 'base64');
    try {
      const image = images.length < MOST_IMAGES && imageIn(bytes, name);
      if (image) return `[image ${images.push(image)}]`;
      return `[left out: ${name}, ${sizeInWords(bytes.length)}]`;
    } catch (error) {
      return `[left out: ${messageOf(error)}]`;
    }
  };
  const lines = blocks.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return `[resource ${lineOf(block.uri, block)}]`;
    if (block.type !== 'resource') return binary(block.data, block.mimeType);
    const { resource } = block;
    if ('text' in resource) return `[resource ${resource.uri}]\n${resource.text}`;
    const isText = resource.mimeType?.startsWith('text/');
    const body = isText
      ? Buffer.from(resource.blob, 'base64').toString()
      : binary(resource.blob, resource.mimeType ?? 'binary data');
    return `[resource ${resource.uri}]\n${body}`;
  });
  return { text: lines.join('\n'), ...(images.length > 0 && { images }) };
}

export function resultOf(result: CallToolResult): Content & { value?: Json } {
  const content = contentOf(result.content ?? []);
  const value = result.structuredContent as Json | undefined;
  if (value === undefined) return content;
  // Most servers send the same data in both forms, and the window should pay for one.
  const isTold = (leaf: string): boolean =>
    content.text.includes(leaf) || content.text.includes(JSON.stringify(leaf));
  const isRepeat = content.text !== '' && leavesOf(value).take(VALUES_COMPARED).every(isTold);
  const text = isRepeat ? content.text : `${content.text}\n${JSON.stringify(value)}`.trimStart();
  return { ...content, text, value };
}

export function lineOf(uri: string, about: { name: string; description?: string }): string {
  return `${uri}: ${[about.name, about.description].filter(Boolean).join('. ')}`;
}

function* leavesOf(value: Json | undefined): Generator<string> {
  if (typeof value !== 'object' || value === null) yield String(value);
  else for (const inner of Object.values(value)) yield* leavesOf(inner);
}
