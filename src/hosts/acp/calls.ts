/** Tool calls and the plan, in the protocol's terms. */

import { resolve } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import type { CallResult } from '../../core/events.ts';
import { gistOf } from '../../core/gist.ts';
import { isObject, type Json } from '../../core/json.ts';
import { clip } from '../../machinery/clip.ts';
import { fenced } from '../../machinery/markdown.ts';
import { oneLine } from '../cli/status-line.ts';

const KINDS = new Map<string, acp.ToolKind>([
  ['read', 'read'],
  ['skill', 'read'],
  ['write', 'edit'],
  ['edit', 'edit'],
  ['bash', 'execute'],
  ['run_code', 'execute'],
  ['grep', 'search'],
  ['glob', 'search'],
  ['recall', 'search'],
  ['search_tools', 'search'],
  ['web_fetch', 'fetch'],
  ['browser', 'fetch'],
  ['plan', 'think'],
  ['delegate', 'think'],
]);

const LONGEST_OUTPUT = 20_000;

export function asText(text: string): acp.ToolCallContent {
  return { type: 'content', content: { type: 'text', text: fenced(clip(text, LONGEST_OUTPUT)) } };
}

export function callOf(id: string, tool: string, input: Json, cwd: string): acp.ToolCall {
  const { path, offset } = isObject(input) ? input : {};
  const line = Number.isInteger(offset) && Number(offset) > 0 ? Number(offset) : undefined;
  return {
    toolCallId: id,
    title: oneLine(`${tool} ${gistOf(input)}`, 200),
    kind: KINDS.get(tool) ?? 'other',
    status: 'pending',
    locations: typeof path === 'string' ? [{ path: resolve(cwd, path), line }] : [],
    rawInput: input,
  };
}

/** The journal holds a change as a unified diff, so each hunk becomes a diff of its own. */
export function contentOf(
  { text, display }: CallResult,
  call: acp.ToolCall,
): acp.ToolCallContent[] {
  const path = call.kind === 'edit' ? call.locations?.[0]?.path : undefined;
  const hunks = display?.split(/^@@ .* @@$\n?/m).slice(1) ?? [];
  if (!path || hunks.length === 0) return [asText(text)];
  const { content } = call.rawInput as { content?: string };
  if (content && text.startsWith('Created'))
    return [{ type: 'diff', path, oldText: null, newText: content }];
  return hunks.map((hunk) => ({
    type: 'diff',
    path,
    oldText: sideOf(hunk, '-'),
    newText: sideOf(hunk, '+'),
  }));
}

/** A line that begins with "…" says how much of a long diff was left out. */
function sideOf(hunk: string, sign: '-' | '+'): string {
  return hunk
    .split('\n')
    .filter((line) => [sign, ' ', '…'].includes(line.charAt(0)))
    .map((line) => `${line.startsWith('…') ? line : line.slice(1)}\n`)
    .join('');
}

/** The plan is free text. Each line is an entry, and a tick in its box completes it. */
export function planOf(text: string): acp.PlanEntry[] {
  return text.split('\n').flatMap((line): acp.PlanEntry[] => {
    const [, box = ' ', content = ''] =
      /^\s*(?:[-*]\s+|\d+[.)]\s+)?(?:\[(.)\]\s*)?(.*)/.exec(line) ?? [];
    if (content.trim() === '') return [];
    const open = box === ' ' ? 'pending' : 'in_progress';
    return [{ content, priority: 'medium', status: /[x✓]/i.test(box) ? 'completed' : open }];
  });
}
