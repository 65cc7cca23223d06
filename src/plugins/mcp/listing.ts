/** What a server offers. It is kept on disk, so that no server has to start before it is used. */

import { join } from 'node:path';
import type { Prompt, Tool } from '@modelcontextprotocol/client';
import { canonical, digest } from '../../api.ts';
import { orNothing, textOf } from '../../machinery/disk.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import type { Entry } from './entries.ts';
import type { Site } from './options.ts';

const LISTING_FORMAT = 1;

export interface Listing {
  /** When it was fetched, in milliseconds. */
  readonly at: number;
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
  readonly hasResources: boolean;
  /** One of its lists had no end. */
  readonly isCut: boolean;
}

/** Changes with all that could make it another server. */
export function keyOf({ address }: Entry, { workspace, owner }: Site): string {
  return digest(canonical([address, address.type === 'stdio' && workspace, owner]));
}

export function readListing(entry: Entry, site: Site): Listing | undefined {
  const stored = storedAt(pathOf(entry, site));
  const isWhole = Array.isArray(stored?.tools) && Array.isArray(stored.prompts);
  return stored?.version === LISTING_FORMAT && isWhole ? stored : undefined;
}

/** A listing that can't be kept only costs a start. */
export function writeListing(listing: Listing, entry: Entry, site: Site): void {
  const path = pathOf(entry, site);
  if ((storedAt(path)?.version ?? 0) > LISTING_FORMAT) return;
  orNothing(() => writePrivately(path, JSON.stringify({ version: LISTING_FORMAT, ...listing })));
}

function storedAt(path: string): (Listing & { version: number }) | undefined {
  return orNothing(() => JSON.parse(textOf(path)));
}

function pathOf(entry: Entry, site: Site): string {
  return join(site.home, 'cache', 'mcp', `${keyOf(entry, site)}.json`);
}
