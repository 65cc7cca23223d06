/** Reads a role: Markdown as Claude Code writes it, or YAML. */

import { basename, extname } from 'node:path';
import * as z from 'zod/mini';
import { InputError } from '../../core/errors.ts';
import { readUserText } from '../encoding.ts';
import { readDocument } from '../front-matter.ts';
import { FrontMatter } from '../front-matter-keys.ts';
import { parseRule } from '../rules.ts';
import { amount, list, text, version } from '../shapes.ts';
import { COUNT } from '../values.ts';
import { fields, parseYaml } from '../yaml-file.ts';
import type { RoleCard } from './role.ts';

const LARGEST_FILE = 1024 * 1024;

const KEYS = {
  version,
  name: z.optional(text),
  description: z.optional(text),
  prompt: z.optional(text),
  tools: list(text),
  disallowedTools: list(text),
  model: z.optional(text),
  ask: list(text),
  readOnly: z.optional(z.boolean()),
  maxTurns: amount(COUNT),
  permissionMode: z.optional(text),
  isolation: z.optional(text),
};
const ROLE_FILE = fields(KEYS);

type Written = z.infer<typeof ROLE_FILE>;

/** Claude Code's names, where lower case alone doesn't give ours. */
const TOOL_NAMES: ReadonlyMap<string, string> = new Map([
  ['multiedit', 'edit'],
  ['notebookedit', 'edit'],
  ['notebookread', 'read'],
  ['ls', 'glob'],
  ['task', 'delegate'],
  ['agent', 'delegate'],
  ['webfetch', 'web_fetch'],
  ['todowrite', 'plan'],
  ['askuserquestion', 'ask_user'],
]);
const ENTRY = /([^\s,，、(]+)\s*(\([^)]*\)?)?/g;
const CAPITALISED = /^(read|write|edit|bash|grep|glob|skill)$/i;
/** No role is left without a way to ask, or to stop honestly. */
const ALWAYS = ['ask_user', 'give_up'];
const READING = /^(read|grep|glob|skill|plan|recall|ask_user|give_up)$/;

export function readRoleFile(path: string): RoleCard {
  const written = /\.md$/i.test(path)
    ? readMarkdown(path)
    : parseYaml(readUserText(path, LARGEST_FILE), path, ROLE_FILE);
  const { prompt, ask = [], model } = written;
  if (!prompt && !written.description) throw new InputError(`${path}: give the role a prompt.`);

  const named = toolsIn(written.tools);
  const tools = named?.includes('*') ? undefined : named;
  const scope = scopeOf(written.tools ?? []);
  const faulty = scope.find((rule) => !parseRule(rule));
  if (faulty) throw new InputError(`${path}: write ${faulty} in tools as TOOL(PATTERN).`);
  const asking = ask.length > 0 ? ['Call ask_user before you go on, when:', ...ask] : [];
  return {
    name: written.name ?? basename(path, extname(path)),
    description: written.description ?? '',
    prompt: [prompt, asking.join('\n- ')].filter(Boolean).join('\n\n'),
    tools: tools && [...new Set([...tools, ...ALWAYS])],
    scopes: scope.length > 0 ? [scope] : undefined,
    without: toolsIn(written.disallowedTools),
    readOnly:
      written.readOnly ||
      written.permissionMode === 'plan' ||
      tools?.every((tool) => READING.test(tool)),
    model: model === 'inherit' ? undefined : model,
    steps: written.maxTurns,
    worktree: written.isolation === 'worktree',
  };
}

/** Foreign keys are passed over. A fault in one that restricts must not leave the role unrestricted. */
function readMarkdown(path: string): Written {
  const { front, body, isUnclosed } = readDocument(path);
  if (isUnclosed) throw new InputError(`${path}: close the front matter with a line of ---.`);
  const matter = new FrontMatter(front, path);
  const said = (key: string): string | undefined => matter.text(key) || undefined;
  const written = {
    name: said('name'),
    description: said('description'),
    prompt: body,
    tools: said('tools') === '*' ? undefined : matter.value('tools', KEYS.tools),
    disallowedTools: matter.value('disallowedtools', KEYS.disallowedTools),
    model: said('model'),
    ask: matter.value('ask', KEYS.ask),
    readOnly: matter.value('readonly', KEYS.readOnly),
    maxTurns: matter.value('maxturns', KEYS.maxTurns),
    permissionMode: said('permissionmode'),
    isolation: said('isolation'),
  };
  if (matter.faults.size > 0) throw new InputError([...matter.faults.values()].join('\n'));
  return written;
}

function toolsIn(written: readonly string[] | undefined): string[] | undefined {
  return written && entriesIn(written).map(({ tool }) => tool);
}

/** The entries of each tool that is listed only with a pattern. */
function scopeOf(written: readonly string[]): string[] {
  const entries = entriesIn(written);
  const whole = new Set(entries.filter(({ pattern }) => !pattern).map(({ tool }) => tool));
  return entries.filter(({ tool }) => !whole.has(tool)).map(({ tool, pattern }) => tool + pattern);
}

/** YAML cuts `[Bash(a, b)]` at the comma, so the items are joined again first. */
function entriesIn(written: readonly string[]): { tool: string; pattern: string }[] {
  return [...written.join(', ').matchAll(ENTRY)].map(([, name = '', pattern = '']) => {
    const lower = name.toLowerCase();
    return { tool: TOOL_NAMES.get(lower) ?? (CAPITALISED.test(name) ? lower : name), pattern };
  });
}
