/** Which run an editor's session is at. A session has its id before any run exists. */

import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { orNothing, statOf, textOf } from '../../machinery/disk.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import { waymarkHome } from '../../settings/places.ts';

const FORMAT = 1;

interface Bookmark {
  readonly version: number;
  readonly run?: string;
}

export function readBookmark(session: string): Bookmark | undefined {
  const path = pathOf(session);
  if (!statOf(path)) return undefined;
  const bookmark = orNothing(() => JSON.parse(textOf(path)) as Bookmark);
  if (bookmark?.version === FORMAT) return bookmark;
  throw new InputError(
    `${path} is not in a format that this Waymark knows. Upgrade Waymark, or start a new conversation.`,
  );
}

export function writeBookmark(session: string, run: string | undefined): void {
  writePrivately(pathOf(session), `${JSON.stringify({ version: FORMAT, run })}\n`);
}

function pathOf(session: string): string {
  return join(waymarkHome(process.env), 'editor-sessions', `${encodeURIComponent(session)}.json`);
}
