/** What the project itself says about a task. No file's content is read but a skill's header. */

import { join, resolve } from 'node:path';
import type { Place } from '../../core/events.ts';
import { entriesOf, statOf } from '../../machinery/disk.ts';
import { GENERATED } from '../../machinery/folders.ts';
import { displayPath } from '../../machinery/paths.ts';
import { detectCommands } from '../../machinery/project-commands.ts';
import type { Config } from '../../settings/config-file.ts';
import type { Caller } from '../caller.ts';
import { findSkills } from '../skills.ts';
import { plain } from './cues.ts';

export interface Facts {
  /** The file of standing instructions. */
  readonly instructions?: string;
  readonly documents: number;
  /** The files and folders that the task names, with the documents in each folder. */
  readonly named: readonly { readonly path: string; readonly documents: number }[];
  /** Those that a search for the task finds, best first. */
  readonly skills: readonly Skill[];
  /** Those that start from the current folder, and so can be given as flags. */
  readonly checks: readonly string[];
  readonly hasChecksElsewhere?: boolean;
}

interface Skill {
  readonly name: string;
  readonly description: string;
  /** Whether it shares enough with the task for the rules to choose it. */
  readonly fits: boolean;
}

const DOCUMENT = /\.(mdx?|markdown|txt|rst|adoc|pdf|docx)$/i;
const INSTRUCTIONS = /^(agents|claude)\.md$/i;
const MOST_FOLDERS = 2000;
const MOST_WORDS = 200;
const MOST_SKILLS = 5;

export async function factsOf(
  task: string,
  place: Place,
  config: Config,
  caller: Caller,
): Promise<Facts> {
  const configured = config.checks?.filter(({ cwd }) => !cwd).map(({ subject }) => subject) ?? [];
  const { test, build } = detectCommands(place.cwd);
  return {
    instructions: instructionsIn(place),
    documents: documentsIn(place.workspace),
    named: pathsIn(task, place.cwd),
    skills: await skillsFor(task, caller),
    checks: configured.length > 0 ? configured : [test ?? build ?? []].flat(),
    hasChecksElsewhere: config.checks?.some(({ cwd }) => cwd),
  };
}

function instructionsIn({ cwd, workspace }: Place): string | undefined {
  for (const folder of [cwd, workspace, join(workspace, '.claude')]) {
    const file = entriesOf(folder).find(({ name }) => INSTRUCTIONS.test(name));
    if (file) return displayPath(cwd, join(folder, file.name));
  }
  return undefined;
}

function documentsIn(root: string): number {
  const folders = [root];
  let documents = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const isOpen = entry.isDirectory() && !GENERATED.has(entry.name);
      if (isOpen && folders.length < MOST_FOLDERS) folders.push(join(folder, entry.name));
      if (entry.isFile() && DOCUMENT.test(entry.name)) documents++;
    }
  }
  return documents;
}

/** A folder counts only with a slash or an `@`, since `test` and `docs` are plain words too. */
function pathsIn(task: string, cwd: string): Facts['named'] {
  const words = [/[\p{L}\p{N}_@./-]+/gu, /[\w@./-]+/g].flatMap(
    (word) => task.match(word)?.slice(0, MOST_WORDS) ?? [],
  );
  const paths = words
    .map((word) => word.replace(/\.+$/, ''))
    .filter((word) => /[@./]/.test(word) && /[\p{L}\p{N}]/u.test(word))
    .map((word) => word.replace(/^@/, ''));
  return [...new Set(paths)]
    .filter((path) => statOf(resolve(cwd, path)))
    .map((path) => ({ path, documents: documentsIn(resolve(cwd, path)) }));
}

async function skillsFor(task: string, caller: Caller): Promise<Skill[]> {
  const { skills, commands } = await findSkills(task, caller);
  const callable = [...skills, ...commands].filter(({ onlyFor }) => onlyFor !== 'model');
  const wanted = stemsOf(task);
  return callable.slice(0, MOST_SKILLS).map(({ name, description }) => {
    const shared = stemsOf(`${name} ${description}`).intersection(wanted).size;
    const ofName = stemsOf(name);
    const isNamed = ofName.size > 0 && ofName.isSubsetOf(wanted);
    return { name, description, fits: isNamed || shared >= Math.max(2, wanted.size / 2) };
  });
}

/** The heads of the longer English words, and each two Chinese characters in a row. */
function stemsOf(text: string): Set<string> {
  const telling = plain(text).replace(/\b(this|that|these|with|from|into|when|what|please)\b/g, '');
  const words = telling.match(/[a-z]{4,}/g)?.map((word) => word.replace(/s$/, '').slice(0, 5));
  const pairs = [...telling.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map(([, pair = '']) => pair);
  return new Set([...(words ?? []), ...pairs]);
}
