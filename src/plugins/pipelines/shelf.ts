/** Finds pipelines: the project's, the user's and the built-in ones. */

import { join } from 'node:path';
import { InputError, type Layout, messageOf } from '../../api.ts';
import { entriesOf } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { nameIn } from '../../machinery/packs/contents.ts';
import { displayPath } from '../../machinery/paths.ts';
import { shelvesOf } from '../../machinery/shelves.ts';
import { BUILT_IN } from './built-in/index.ts';
import type { Pipeline } from './format.ts';
import type { PipelinesOptions } from './wiring.ts';

export interface Places extends Omit<Layout, 'outputs'> {
  /** The run's. Absent where there is no run. */
  readonly tools?: readonly string[];
}

export interface Source {
  readonly name: string;
  readonly owner: 'project' | 'user' | 'waymark';
  readonly path?: string;
  /** Of the pack that holds it. */
  readonly root?: string;
}

export interface Listed {
  readonly name: string;
  readonly description: string;
  /** Absent for a built-in one. */
  readonly path?: string;
  readonly hint?: string;
  readonly problem?: string;
}

const ENDING = /\.ya?ml$/i;

/** A name ends at a space, or where a script without spaces goes on. */
const AFTER_NAME = /^(\s|[\u2e80-\uffff]|$)/;

/** Of two with one name, only the nearer. */
export function shelved(places: Places): Source[] {
  const written = shelvesOf(places, 'command').flatMap(({ path: folder, isOwn, pack }) =>
    entriesOf(folder)
      .filter(({ name }) => ENDING.test(name) && !name.startsWith('.'))
      .map(
        ({ name }): Source => ({
          name: nameIn(pack, name.replace(ENDING, '')).toLowerCase(),
          owner: isOwn ? 'user' : 'project',
          path: join(folder, name),
          root: pack?.root,
        }),
      ),
  );
  const builtIn = Object.keys(BUILT_IN).map((name): Source => ({ name, owner: 'waymark' }));
  const all = [...written, ...builtIn];
  return all.filter((one) => all.find(({ name }) => name === one.name) === one);
}

/** Undefined where the words name no pipeline, or a skill of that name overrides it. */
export async function callOf(
  words: string,
  { layout, skillFor }: Pick<PipelinesOptions, 'layout' | 'skillFor'>,
): Promise<{ source: Source; input: string } | undefined> {
  const isCalled = ({ name }: Source): boolean =>
    words.toLowerCase().startsWith(`/${name}`) && AFTER_NAME.test(words.slice(name.length + 1));
  const longestFirst = shelved(layout).toSorted((a, b) => b.name.length - a.name.length);
  const source = longestFirst.find(isCalled);
  if (!source) return undefined;

  const skill = source.owner === 'project' ? undefined : await skillFor(words);
  if (skill && (source.owner === 'waymark' || !skill.isOwn)) return undefined;
  return { source, input: words.slice(source.name.length + 1).trim() };
}

/** Throws `InputError`, with the file and the line, for a pipeline that has a fault. */
export async function readPipeline({ name, path }: Source, places: Places): Promise<Pipeline> {
  const { parsePipeline } = await import('./format.ts');
  if (path === undefined) return parsePipeline(BUILT_IN[name] ?? '', `/${name}`, places);
  return parsePipeline(textAt(path), displayPath(places.cwd, path), places);
}

function textAt(path: string): string {
  try {
    return readUserText(path);
  } catch (error) {
    throw new InputError(`Could not read ${path}: ${messageOf(error)}`);
  }
}

export function listing(places: Places): Promise<Listed[]> {
  const describe = async (source: Source): Promise<Listed> => {
    const { name, path } = source;
    try {
      const { description = '', input } = await readPipeline(source, places);
      return { name, description, path, hint: input };
    } catch (error) {
      return { name, description: '', path, problem: messageOf(error) };
    }
  };
  return Promise.all(shelved(places).map(describe));
}
