/** The keys that the user has pasted. Each is filed under the one address that it may be sent to. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { orNothing } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { writePrivately } from '../../machinery/private-file.ts';

const KEYS_FORMAT = 1;

/** By base URL. */
export type Keys = Readonly<Record<string, string>>;

export function keysPath(home: string): string {
  return join(home, 'keys.json');
}

/** Only such text can stand in a header. */
export function isKey(text: unknown): text is string {
  return typeof text === 'string' && /^[ -~]+$/.test(text);
}

export function storedKeys(home: string): Keys {
  const path = keysPath(home);
  if (!existsSync(path)) return {};
  // The parser's own complaint would quote a key.
  const file: unknown = orNothing(() => JSON.parse(readUserText(path)));
  const { version, keys } = isObject(file) ? file : {};
  if (Number(version) > KEYS_FORMAT) {
    throw new InputError(`${path} was written by a newer Waymark. Upgrade Waymark to use it.`);
  }
  if (isObject(keys) && Object.values(keys).every(isKey)) return keys as Keys;
  throw new InputError(`${path} can't be read. Mend it, or delete it and run \`waymark setup\`.`);
}

export function storeKey(home: string, baseUrl: string, key: string): void {
  const file = { version: KEYS_FORMAT, keys: { ...storedKeys(home), [baseUrl]: key } };
  writePrivately(keysPath(home), `${JSON.stringify(file, undefined, 2)}\n`);
}
