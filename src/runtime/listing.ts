/** Which tools a run has, which of them the model is shown, and how it hears of the others. */

import type { Role } from '../core/children.ts';
import { canonical, digest } from '../core/digest.ts';
import { messageOf, StoreError } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { count } from '../core/limits.ts';
import type { ToolSpec } from '../core/messages.ts';
import { portableSchema } from '../core/portable-schema.ts';
import { tokensOf } from '../core/tokens.ts';
import { CALL_TOOL, portableName, RUN_CODE, SEARCH_TOOLS, serverOf } from '../core/tool-names.ts';
import type { Run } from './run.ts';
import { TOOL_SOURCES, TOOLS } from './slots.ts';
import type { Tool } from './tool.ts';
import { Waiting } from './waiting.ts';

/** Tokens for all the tools from outside, and their share of a small window. */
const ROOM = 2500;
const SHARE = 1 / 16;

/** Tokens for the names in the hint, and in a note. */
const HINT = 40;
const NOTE = 300;

/** These give no right of their own: they lead to the tools that a role has anyway. */
const GATEWAYS: readonly string[] = [SEARCH_TOOLS, CALL_TOOL];

/** The record of the unlisted tools that the model knows of, each with its schema's digest. */
const TOLD = 'tools told';
/** The record of the names that notes have announced. */
const ANNOUNCED = 'tools announced';

/** By the names that the model uses. */
export function toolsOf({ slots, charter: { role } }: Run): Map<string, Tool> {
  const tools = [
    ...slots.get(TOOL_SOURCES).flatMap((source) => source.known()),
    ...slots.get(TOOLS),
  ];
  const allowed = tools.filter(({ name }) => mayUse(name, role));
  const needsGateways =
    allowed.some(isFromOutside) || role?.tools?.some((name) => name.startsWith('mcp__'));
  const gateways = needsGateways ? tools.filter(({ name }) => GATEWAYS.includes(name)) : [];
  return new Map([...allowed, ...gateways].map((tool) => [portableName(tool.name), tool]));
}

function mayUse(name: string, role: Role | undefined): boolean {
  if (!role) return true;
  const server = serverOf(name);
  const spellings = [name, portableName(name), `mcp__${server}`, `mcp__${server}__*`];
  const isIn = (list: readonly string[]): boolean => spellings.some((one) => list.includes(one));
  return isIn(role.tools ?? [name]) && !isIn(role.without ?? []);
}

function isFromOutside({ listed }: Tool): boolean {
  return listed === 'if-room';
}

export async function discoverTools(run: Run): Promise<string[]> {
  const before = toolsOf(run);
  const sources = run.slots.get(TOOL_SOURCES);
  const outcomes = await Promise.allSettled(sources.map(async (source) => source.discover(run)));
  const errors = outcomes.flatMap((one): unknown[] => ('reason' in one ? [one.reason] : []));
  const halting = errors.find((error) => error instanceof Waiting || error instanceof StoreError);
  if (halting) throw halting;
  await markAsFound(before, run);
  return errors.map(messageOf);
}

/** What the model's own search or call brought to light needs no announcement. */
export function markAsFound(before: ReadonlyMap<string, Tool>, run: Run): Promise<void> {
  const found = [...toolsOf(run)].flatMap(([name, tool]) => (before.has(name) ? [] : [tool]));
  return markAsTold(found, run);
}

/** The list for a run's first context. Every later one has the same. */
export async function listTools(run: Run): Promise<ToolSpec[]> {
  const tools = [...toolsOf(run).values()];
  const outside = tools.filter(isFromOutside);
  const haveRoom = fitTogether(outside, Math.min(ROOM, run.window * SHARE));
  const hidden = tools.filter((tool) => (isFromOutside(tool) && !haveRoom) || hasOddFields(tool));
  const unopened = run.slots.get(TOOL_SOURCES).flatMap((source) => source.unopened?.() ?? []);
  await markAsTold(hidden, run);

  const isListed = (tool: Tool): boolean => {
    if (tool.name === RUN_CODE && outside.length + unopened.length > 0) return true;
    return tool.listed !== false && !hidden.includes(tool);
  };
  return tools.filter(isListed).map((tool) => {
    const hint = tool.name === SEARCH_TOOLS ? hintAt(hidden, unopened) : '';
    return { ...specOf(tool), description: tool.description + hint };
  });
}

const fitted = new WeakMap<JsonObject, JsonObject>();

function specOf({ name, description, input: written }: Tool): ToolSpec {
  const input = fitted.get(written) ?? portableSchema(written);
  fitted.set(written, input);
  return { name: portableName(name), description, input };
}

/** Anthropic refuses a whole request for one such name. Inside `call_tool`, it is only data. */
function hasOddFields(tool: Tool): boolean {
  const fields = Object.keys(specOf(tool).input.properties as JsonObject);
  return fields.some((name) => !/^[\w.-]{1,64}$/.test(name));
}

function fitTogether(tools: readonly Tool[], room: number): boolean {
  let left = room;
  return tools.every((tool) => (left -= tokensOf(JSON.stringify(specOf(tool)))) >= 0);
}

function hintAt(hidden: readonly Tool[], unopened: readonly string[]): string {
  const names = hidden.map(({ name }) => serverOf(name) ?? name);
  const groups = [...new Set([...unopened, ...names])];
  return groups.length === 0 ? '' : ` There are: ${someOf(groups, HINT)}.`;
}

/** As many as fit into so many tokens, and a count of the rest. */
export function someOf(names: readonly string[], tokens: number): string {
  let left = tokens;
  const end = names.findIndex((name) => (left -= tokensOf(name) + 1) < 0);
  if (end === -1) return names.join(', ');
  return [...names.slice(0, end), `${names.length - end} more`].join(', ');
}

/** The list never changes, so a tool that is new or takes other arguments is told of at the tail. */
export async function announceTools(run: Run): Promise<void> {
  const told = toldIn(run);
  const listed = new Map(run.state.conversation.prompt.tools.map((tool) => [tool.name, tool]));
  const tools = toolsOf(run);
  const late = [...tools.values()].filter((tool) => {
    const name = portableName(tool.name);
    if (tool.listed === false || GATEWAYS.includes(name)) return false;
    const shown = listed.get(name);
    const spec = specOf(tool);
    if (told[name] !== undefined) return stampOf(spec) !== told[name];
    // Most tools are as they were listed, which shows without a digest.
    if (JSON.stringify(spec.input) === JSON.stringify(shown?.input)) return false;
    return !shown || stampOf(spec) !== stampOf(shown);
  });
  if (late.length === 0) return;

  const names = late.map(({ name }) => portableName(name));
  await run.note('tools', announcement(names));
  // After a compaction, one note stands for all of them.
  const earlier = (run.recall(ANNOUNCED) ?? []) as string[];
  const all = [...new Set([...names, ...earlier])].filter((name) => tools.has(name));
  await run.record(ANNOUNCED, all);
  await run.keep(TOLD, announcement(all));
  await markAsTold(late, run);
}

function announcement(names: readonly string[]): string {
  return (
    `Now available, new or changed (${count(names.length, 'tool')}): ${someOf(names, NOTE)}. ` +
    `${SEARCH_TOOLS} shows a tool's arguments, and ${CALL_TOOL} calls it.`
  );
}

function toldIn(run: Run): JsonObject {
  const recorded = run.recall(TOLD);
  return isObject(recorded) ? recorded : {};
}

async function markAsTold(tools: readonly Tool[], run: Run): Promise<void> {
  if (tools.length === 0) return;
  const added = tools.map((tool) => [portableName(tool.name), stampOf(specOf(tool))]);
  await run.record(TOLD, { ...toldIn(run), ...Object.fromEntries(added) });
}

const stamps = new WeakMap<object, string>();

function stampOf({ input }: ToolSpec): string {
  const stamp = stamps.get(input) ?? digest(canonical(input)).slice(-6);
  stamps.set(input, stamp);
  return stamp;
}
