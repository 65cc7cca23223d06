import { isObject } from '../../api.ts';

const MOST_PAGES = 2000;
const MOST_ITEMS = 10_000;

export interface Page<Item> {
  readonly items: readonly Item[];
  /** The empty text is a cursor like any other. */
  readonly next?: string;
}

/** Reads a page as hand-written servers send it: with null for what is absent, or a nameless item. */
export function pageIn<Item>(result: unknown, list: string): Page<Item> {
  const { [list]: sent, nextCursor } = isObject(result) ? result : {};
  if (!Array.isArray(sent)) throw new Error(`its answer has no list of ${list}`);
  const items = sent
    .filter(isObject)
    .filter(({ name }) => typeof name === 'string')
    .map((item) => Object.fromEntries(Object.entries(item).filter(([, value]) => value !== null)));
  return { items: items as Item[], next: (nextCursor ?? undefined) as string | undefined };
}

/** Follows a list to its end, or cuts one that has none. */
export async function allPages<Item>(
  pageAt: (cursor?: string) => Promise<Page<Item>>,
  nameOf: (item: Item) => string,
): Promise<{ items: Item[]; isCut: boolean }> {
  const found = new Map<string, Item>();
  const followed = new Set<string>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MOST_PAGES && found.size < MOST_ITEMS; pages++) {
    const { items, next } = await pageAt(cursor);
    const known = found.size;
    for (const item of items) if (!found.has(nameOf(item))) found.set(nameOf(item), item);
    if (next === undefined) return { items: [...found.values()], isCut: false };
    if (followed.has(next) && found.size === known) break;
    followed.add(next);
    cursor = next;
  }
  return { items: [...found.values()], isCut: true };
}
