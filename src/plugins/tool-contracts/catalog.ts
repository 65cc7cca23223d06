import { dirname, join } from 'node:path';
import { digest, messageOf } from '../../api.ts';
import { entriesOf, statOf } from '../../machinery/disk.ts';
import { ParseCache } from '../../machinery/parse-cache.ts';
import type { Shelf } from '../../machinery/shelves.ts';
import type { ShelvedContract, ToolContract } from './contract.ts';

const CACHE_FORMAT = 2;
const NO_TRUST =
  'its tools are left out, since this project is not trusted as it stands. Read them, then run `waymark trust` or pass --trust.';

export interface Catalog {
  readonly contracts: ShelvedContract[];
  /** Each message begins with its file. */
  readonly problems: { readonly path: string; readonly message: string }[];
}

/** A contract, or why the file holds none. */
type Parsed = ToolContract | string;

/** Of two with one name, the one on the earlier shelf counts. A bad file costs only its own tool. */
export async function readCatalog(
  shelves: readonly Shelf[],
  home: string,
  isTrusted: boolean,
): Promise<Catalog> {
  const stem = join(home, 'cache', 'tools', digest(shelves.map(({ path }) => path).join()));
  const cache = new ParseCache<Parsed>(stem, CACHE_FORMAT);
  const byName = new Map<string, ShelvedContract>();
  const problems: Catalog['problems'] = [];

  for (const { path: folder, pack, isOwn } of shelves) {
    const files = filesIn(folder);
    if (!isOwn && !isTrusted && files.length > 0) {
      problems.push({ path: folder, message: `${folder}: ${NO_TRUST}` });
      continue;
    }
    const root = pack?.root ?? dirname(dirname(folder));
    for (const path of files) {
      const parsed = await parse(path, cache);
      if (typeof parsed === 'string') {
        problems.push({ path, message: parsed });
        continue;
      }
      const first = byName.get(parsed.name);
      if (!first) byName.set(parsed.name, { ...parsed, path, root });
      else if (first.path.startsWith(folder)) {
        const message = `${path}: ${first.path} has the name "${parsed.name}" too. Rename one.`;
        problems.push({ path, message });
      }
    }
  }
  cache.save();
  return { contracts: [...byName.values()], problems };
}

function filesIn(folder: string): string[] {
  const names = entriesOf(folder).map(({ name }) => name);
  return names
    .filter((name) => /^[^.].*\.ya?ml$/i.test(name))
    .sort()
    .map((name) => join(folder, name));
}

async function parse(path: string, cache: ParseCache<Parsed>): Promise<Parsed> {
  const stats = statOf(path);
  if (!stats) return `${path} is a link to nothing.`;
  const known = cache.known({ path, stats });
  if (known) return known;
  const { readContract } = await import('./format.ts');
  return cache.parse({ path, stats }, () => {
    try {
      return readContract(path);
    } catch (error) {
      return messageOf(error);
    }
  });
}
