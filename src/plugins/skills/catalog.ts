import { join } from 'node:path';
import { digest, messageOf } from '../../api.ts';
import { nearest } from '../../machinery/nearest.ts';
import { nameIn } from '../../machinery/packs/contents.ts';
import { ParseCache } from '../../machinery/parse-cache.ts';
import { type Found, type Problem, scan } from './scan.ts';
import type { Header, Shelf, Skill } from './skill.ts';

type Listed = Pick<Skill, 'name' | 'description' | 'path' | 'onlyFor'>;

export interface Listing {
  readonly skills: readonly Listed[];
  readonly commands: readonly Listed[];
  readonly problems: readonly Problem[];
}

const MOST_MATCHES = 20;
const CACHE_FORMAT = 4;

/** The skills and commands on the shelves. A file that can't be used is a problem, never an error. */
export class Catalog {
  readonly skills: Skill[] = [];
  readonly #problems: Problem[] = [];
  readonly #byName = new Map<string, Skill>();
  /** The path of its cache files, less their endings. */
  readonly #stem: string;

  private constructor(stem: string) {
    this.#stem = stem;
  }

  static async read(shelves: readonly Shelf[], home: string): Promise<Catalog> {
    const stem = join(home, 'cache', 'skills', digest(JSON.stringify(shelves)));
    const [catalog, cache] = [new Catalog(stem), new ParseCache<Header>(stem, CACHE_FORMAT)];
    for (const shelf of shelves) {
      for (const found of scan(shelf, catalog.#problems)) {
        try {
          let header = cache.known(found);
          if (!header) {
            const { readHeader } = await import('./header.ts');
            header = cache.parse(found, (path) => readHeader(path, shelf.kind));
          }
          catalog.#add(skillOf(header, found, shelf), shelf);
        } catch (error) {
          catalog.#problems.push({ path: found.path, message: messageOf(error) });
        }
      }
    }
    cache.save();
    return catalog;
  }

  named(name: string): Skill | undefined {
    const wanted = name.toLowerCase();
    return (
      this.#byName.get(wanted) ?? this.skills.find(({ alias }) => alias.toLowerCase() === wanted)
    );
  }

  /** Best first. */
  async search(query: string, how?: 'hasty'): Promise<Skill[]> {
    if (this.skills.length === 0) return [];
    const { SearchIndex } = await import('../../machinery/search-index.ts');
    const source = {
      id: 'skills',
      stamp: this.skills.map(({ name, description }) => `${name}\t${description}`).join('\n'),
      passages: () =>
        this.skills.map(({ name, description }) => ({ title: name, text: description })),
    };
    const index = SearchIndex.of([source], this.#stem);
    try {
      return index.search(query, MOST_MATCHES, how).flatMap(({ title }) => this.named(title) ?? []);
    } finally {
      index.close();
    }
  }

  /** The one that a mistyped name most likely meant. */
  nearest(name: string, caller: 'user' | 'model'): Skill | undefined {
    const open = this.skills.filter(({ onlyFor = caller }) => onlyFor === caller);
    const names = open.map((skill) => skill.name);
    return this.named(nearest(name.slice(0, 100), names) ?? '');
  }

  async listing(query?: string): Promise<Listing> {
    const shown = query ? await this.search(query) : this.skills;
    const listed = (wanted: Skill['kind']): Listed[] =>
      shown
        .filter(({ kind }) => kind === wanted)
        .map(({ name, description, path, onlyFor }) => ({ name, description, path, onlyFor }));
    return {
      skills: listed('skill'),
      commands: listed('command'),
      problems: [...this.#problems, ...shown.flatMap(problemsOf)],
    };
  }

  /** To be overridden from another shelf is usual. Within one, it is a mistake. */
  #add(skill: Skill, shelf: Shelf): void {
    const first = this.#byName.get(skill.name.toLowerCase());
    if (!first) {
      this.#byName.set(skill.name.toLowerCase(), skill);
      this.skills.push(skill);
    } else if (first.path.startsWith(shelf.path) && first.path !== skill.path) {
      const message = `It is left out, since ${first.path} has the name "${skill.name}" too.`;
      this.#problems.push({ path: skill.path, message });
    }
  }
}

function skillOf(header: Header, { path, route }: Found, { kind, isOwn, pack }: Shelf): Skill {
  const alias = route.at(-1) ?? '';
  const { description, triggers, evidence, makes, badEvidence, problems } = header;
  const name = nameIn(pack, kind === 'skill' ? (header.name ?? alias) : route.join(':'));
  const onlyFor = kind === 'skill' ? header.onlyFor : 'user';
  // Spreading headers of many shapes would take longer than reading them.
  return {
    kind,
    name,
    alias,
    path,
    isOwn,
    pack,
    onlyFor,
    description,
    triggers,
    evidence,
    makes,
    badEvidence,
    problems,
  };
}

function problemsOf({
  kind,
  name,
  alias,
  path,
  pack,
  badEvidence,
  problems = [],
}: Skill): Problem[] {
  const messages = [...problems];
  if (badEvidence) messages.push(badEvidence);
  if (kind === 'skill' && name !== nameIn(pack, alias)) {
    messages.push(`Its name, "${name}", is not its folder's. It answers to both.`);
  }
  return messages.map((message) => ({ path, message }));
}
