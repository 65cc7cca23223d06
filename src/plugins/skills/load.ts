import { basename, join } from 'node:path';
import { digest, type RunContext, ToolError, tokensOf } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { type Document, readDocument } from '../../machinery/front-matter.ts';
import { withRoot } from '../../machinery/packs/contents.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { adoptEvidence } from './evidence.ts';
import { expand } from './expand.ts';
import { entriesOf, folderOf, inText } from './folder.ts';
import type { Skill } from './skill.ts';
import { orderFile } from './standing.ts';

const MOST_FILES = 40;
/** Characters, which with the list of files stay below the limit of a tool's result. */
const LONGEST_BODY = 40_000;
const SHARE_OF_WINDOW = 1 / 4;
/** All that is loaded is carried through compaction, which must leave room to work. */
const SHARE_OF_ALL = 0.55;
const SIZES = 'skills.sizes';

export interface Loading {
  readonly isTrusted: boolean;
  /** What the user typed after `/name`. Absent where the model or a rule called for the skill. */
  readonly input?: string;
}

/** Makes a skill active, and returns the text that the model must now be shown. */
export async function load(skill: Skill, loading: Loading, run: RunContext): Promise<string> {
  const { input, isTrusted } = loading;
  if (!run.mayRead(resolvePath(run.cwd, skill.path))) {
    throw new Error(`The run may not read ${skill.path}.`);
  }
  const folder = folderOf(skill);
  const document = readDocument(skill.path);
  const body = withinWindow(run.mask(document.body), skill, run.window);
  // Each use of a command is an instruction of its own.
  const key = `${skill.kind} ${skill.name}${skill.kind === 'command' ? ` ${digest(input ?? '')}` : ''}`;
  const sizes = { ...(run.recall(SIZES) as Record<string, number>), [key]: tokensOf(body) };
  if (input === undefined) ensureRoom(Object.values(sizes), run.window);
  else if (skill.makes) await orderFile(skill, run);

  await adoptEvidence(skill, isTrusted, run);
  const isPositional = skill.kind === 'command' || takesArguments(document);
  const filled =
    input === undefined
      ? inText(withRoot(body, skill.pack), folder)
      : await expand(body, { input, folder, pack: skill.pack, isTrusted, isPositional }, run);

  const parts = [`Follow the ${skill.kind} "${skill.name}":`, filled];
  if (skill.kind === 'skill') parts.push(describeFolder(skill, folder, run));
  const text = parts.join('\n\n');
  await run.keep(key, text);
  await run.record(SIZES, { ...sizes, [key]: tokensOf(text) });
  return text;
}

function ensureRoom(sizes: readonly number[], window: number): void {
  if (sizes.reduce((sum, size) => sum + size) <= window * SHARE_OF_ALL) return;
  throw new ToolError('limit_exceeded', 'The window has no room for it beside the loaded skills.', {
    suggestion: 'Go on without it, and tell the user that it needs a larger window.',
  });
}

/** In any other skill, `$1` is a price or a part of a script. */
function takesArguments({ front, body }: Document): boolean {
  return /^\s*(argument-hint|arguments)\s*:/m.test(front) || body.includes('$ARGUMENTS');
}

function withinWindow(body: string, { path }: Skill, window: number): string {
  const share = (window * SHARE_OF_WINDOW) / Math.max(1, tokensOf(body));
  if (share >= 1 && body.length <= LONGEST_BODY) return body;
  const head = firstChars(body, Math.min(LONGEST_BODY, Math.floor(body.length * share)));
  return `${head}\n[Cut here for length. Read the rest in ${path} before you rely on it.]`;
}

function describeFolder({ path }: Skill, folder: string, run: RunContext): string {
  const files = entriesOf(folder)
    .filter(({ name, isFile }) => isFile && name !== basename(path))
    .map(({ name }) => name);
  const shown = files
    .slice(0, MOST_FILES)
    .filter((name) => run.mayRead(resolvePath(folder, join(folder, name))));
  const lines = [`The skill's own paths start from its folder, ${folder}`];
  if (shown.length > 0) lines.push('Read these when needed, and run scripts without reading them:');
  lines.push(...shown.map((name) => `- ${name}`));
  if (files.length > MOST_FILES) lines.push(`- and ${files.length - MOST_FILES} more`);
  return lines.join('\n');
}
