/** Waymark's calls in the words that hook scripts expect, and back. */

import type { CallResult, Json, JsonObject } from '../../api.ts';
import { resolvePath } from '../../machinery/paths.ts';

interface Counterpart {
  /** The first is what a hook is told. */
  readonly names: readonly string[];
  /** Their names for our fields. */
  readonly fields?: Readonly<Record<string, string>>;
}

const FILE = { path: 'file_path' };

const COUNTERPARTS = new Map<string, Counterpart>([
  ['bash', { names: ['Bash'], fields: { background: 'run_in_background' } }],
  ['read', { names: ['Read'], fields: FILE }],
  ['write', { names: ['Write'], fields: FILE }],
  ['edit', { names: ['Edit'], fields: FILE }],
  ['grep', { names: ['Grep'], fields: { ignore_case: '-i' } }],
  ['glob', { names: ['Glob'] }],
  ['skill', { names: ['Skill'], fields: { name: 'skill' } }],
  ['delegate', { names: ['Agent', 'Task'] }],
]);

export function namesOf(tool: string): string[] {
  return [...(COUNTERPARTS.get(tool)?.names ?? []), tool];
}

export function theirInput(tool: string, ours: JsonObject, cwd: string): JsonObject {
  const { fields = {} } = COUNTERPARTS.get(tool) ?? {};
  const input = renamed(ours, new Map(Object.entries(fields)));
  if (fields === FILE && typeof ours.path === 'string')
    input.file_path = resolvePath(cwd, ours.path);
  if (tool === 'bash' && typeof ours.timeout === 'number') input.timeout = ours.timeout * 1000;
  return input;
}

export function ourInput(tool: string, theirs: JsonObject): JsonObject {
  const { fields = {} } = COUNTERPARTS.get(tool) ?? {};
  const input = renamed(theirs, new Map(Object.entries(fields).map(([ours, its]) => [its, ours])));
  if (tool === 'bash' && typeof theirs.timeout === 'number') input.timeout = theirs.timeout / 1000;
  return input;
}

export function theirResponse(tool: string, input: JsonObject, { text }: CallResult): JsonObject {
  if (tool === 'bash') return { stdout: text, stderr: '', interrupted: false };
  return { success: true, filePath: input.file_path, text };
}

function renamed(
  input: JsonObject,
  names: ReadonlyMap<string, string>,
): Record<string, Json | undefined> {
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [names.get(name) ?? name, value]),
  );
}
