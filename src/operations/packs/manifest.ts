/** Checks what a pack says of itself, before anything is written. */

import * as z from 'zod/mini';
import { InputError, messageOf } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { decodeText } from '../../machinery/encoding.ts';
import { MANIFEST } from '../../machinery/packs/contents.ts';
import { type Files, safeRoute } from './files.ts';
import { checked } from './source.ts';

const ABOUT = z.looseObject({
  name: z.optional(z.string()),
  version: z.optional(z.coerce.string()),
});

const PATH_KEYS = ['skills', 'commands', 'agents', 'hooks', 'mcpServers', 'instructions'];

export type Manifest = z.infer<typeof ABOUT>;

/** `listed` is what a marketplace says of the pack. It is written into the pack's manifest. */
export function settleManifest(files: Files, listed: JsonObject | undefined): Manifest {
  const read = (name: string): Manifest => {
    const file = files.get(name);
    return file ? checked(ABOUT, parseJson(file.bytes, name), name) : {};
  };
  const manifest = { ...read(MANIFEST), ...listed };
  if (listed) files.set(MANIFEST, { bytes: jsonFile(manifest) });

  for (const path of PATH_KEYS.flatMap((key) => manifest[key] as unknown)) {
    if (typeof path === 'string') safeRoute(path);
  }
  const { name, version } = read('package.json');
  return { name: name?.split('/').at(-1), version, ...manifest };
}

export function parseJson(bytes: Buffer, name: string): JsonObject {
  try {
    const value: unknown = JSON.parse(decodeText(bytes)?.text ?? '');
    if (isObject(value)) return value as JsonObject;
    throw new Error('it must hold keys and values.');
  } catch (error) {
    throw new InputError(`${name} can't be read as JSON: ${messageOf(error)}`);
  }
}

export function jsonFile(value: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(value, undefined, 2)}\n`);
}
