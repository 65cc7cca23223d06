import { isObject, type Json } from '../../api.ts';
import { orNothing } from '../../machinery/disk.ts';

/** Undefined for other text. An id too long for a number becomes text, and so keeps its digits. */
export function jsonOf(text: string): Json | undefined {
  const exactly = (_key: string, value: Json, { source = '' } = {}): Json =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
  return orNothing(() => JSON.parse(text, /\d{16}/.test(text) ? exactly : undefined) as Json);
}

/** Follows a dotted path. A key may hold dots itself, as `@odata.count` does. */
export function at(value: Json | undefined, path: string): Json | undefined {
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  const [key = '', ...rest] = path.split('.');
  return rest.length > 0 ? at(value[key], rest.join('.')) : undefined;
}
