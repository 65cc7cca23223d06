/** Joins pages up to a limit, and says what remains. */

import { count, type Json, ToolError, type ToolOutput } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { type Page, type Paging, SKIP } from './contract.ts';
import { tooLarge } from './failures.ts';
import { at, jsonOf } from './json.ts';
import { asText } from './template.ts';

/** Characters, so that the result is not cut and its count stays true. */
const ROOM = 30_000;
const PROGRAMS_ROOM = 32_000_000;
const MOST_PAGES = 2_000;

/** A cursor, a page's number or an address. */
export type Position = string | number;

export interface Reading {
  readonly skip: number;
  /** A program gets all the items. */
  readonly uncut: boolean;
  fetch(position: Position | undefined): Promise<Page>;
}

export async function readPages(paging: Paging, reading: Reading): Promise<ToolOutput> {
  const { skip, uncut } = reading;
  const items: Json[] = [];
  let [seen, size] = [0, 0];
  let total: number | undefined;
  for await (const page of pagesOf(paging, reading)) {
    total = page.total ?? total;
    for (const item of page.found) {
      if (seen++ < skip) continue;
      size += JSON.stringify(item).length + 2;
      if (uncut && size > PROGRAMS_ROOM) throw tooLarge('The items pass the limit of 32 MB.');
      if (!uncut && items.length > 0 && (items.length >= paging.limit || size > ROOM)) {
        const end = skip + items.length;
        const rest = total === undefined ? 'More remain' : `${total - end} of ${total} remain`;
        const how = `call again with the same arguments and "${SKIP}": ${end}`;
        return outputOf(`Items ${skip + 1} to ${end}. ${rest}: ${how}.`, items);
      }
      items.push(item);
    }
  }
  if (total !== undefined && seen < total) {
    const gap = `The pages ended after ${seen} of the ${total} items that the service counts`;
    // A program sees no note, and would take a part for the whole.
    if (uncut) throw badPaging(`${gap}.`);
    return outputOf(`${gap}, so this list is not complete.`, items);
  }
  const after = skip > 0 ? ` after the first ${skip}` : '';
  return outputOf(`${count(items.length, 'item')}${after}. None remain.`, items);
}

function outputOf(note: string, items: Json[]): ToolOutput {
  const lines = items.map((item) => JSON.stringify(item));
  return { text: `${note}\n[${lines.join(',\n')}]`, value: items };
}

async function* pagesOf(
  paging: Paging,
  reading: Reading,
): AsyncGenerator<{ found: readonly Json[]; total?: number }> {
  let position: Position | undefined = paging.by === 'page' ? paging.first : undefined;
  const visited = new Set<Position | undefined>();
  let [seen, before] = [0, ''];
  do {
    if (visited.size >= MOST_PAGES) throw tooLarge(`There are more than ${MOST_PAGES} pages.`);
    if (visited.has(position)) throw badPaging('The pages go round in a circle.');
    visited.add(position);

    const page = await reading.fetch(position).catch((error: unknown) => {
      if (paging.by === 'page' && seen > 0 && isNotFound(error)) return undefined;
      throw error;
    });
    if (!page) return;
    const body = jsonOf(page.text);
    const list = paging.items === undefined ? body : at(body, paging.items);
    const found = list === null ? [] : list;
    if (!Array.isArray(found)) {
      const where = paging.items === undefined ? '' : ` at "${paging.items}"`;
      throw badPaging(`A page holds no list${where}. It begins: ${firstChars(page.text, 300)}`);
    }
    const listed = JSON.stringify(found);
    if (paging.by === 'page' && listed === before)
      throw badPaging(`Page ${position} is the same as the one before it.`);
    before = listed;
    seen += found.length;

    const stated = paging.total === undefined ? undefined : at(body, paging.total);
    const total = /^\d+$/.test(asText(stated)) ? Number(stated) : undefined;
    yield { found, total };
    if (paging.by !== 'page') position = pointerIn(page, body, paging);
    else if (found.length === 0 || seen >= (total ?? Infinity)) return;
    else position = Number(position) + 1;
  } while (position !== undefined);
}

/** Many services answer so for the page after the last. */
function isNotFound(error: unknown): boolean {
  return error instanceof ToolError && error.message.startsWith('HTTP 404.');
}

function pointerIn({ link }: Page, body: Json | undefined, paging: Paging): Position | undefined {
  const next = paging.next === undefined ? link : at(body, paging.next);
  return typeof next === 'number' || (typeof next === 'string' && next !== '') ? next : undefined;
}

function badPaging(message: string): ToolError {
  return new ToolError('bad_paging', message, {
    suggestion: 'Tell the user to check "paging" in the contract.',
  });
}
