/** Reads `STAGE.FIELD` in the stages' answers. */

import { isObject, type Json } from '../../api.ts';
import { orNothing } from '../../machinery/disk.ts';
import { jsonIn } from '../../machinery/json-in.ts';

type Scalar = string | number | boolean;

export type Condition = string | Readonly<Record<string, Scalar | readonly Scalar[]>>;

/** The JSON that a stage answered, or the pipeline's options. */
export type Lookup = (name: string) => Json | undefined;

export function pathsIn(condition: Condition | undefined): string[] {
  return typeof condition === 'string' ? [condition] : Object.keys(condition ?? {});
}

export function holds(condition: Condition | undefined, lookup: Lookup): boolean {
  if (typeof condition === 'string') return valuesAt(condition, lookup).some(Boolean);
  return Object.entries(condition ?? {}).every(([path, wanted]) => {
    const allowed = [wanted].flat().map(plain);
    return valuesAt(path, lookup).some((value) => allowed.includes(plain(value)));
  });
}

/** A list stands for its items, at every level. */
export function valuesAt(path: string, lookup: Lookup): Json[] {
  const [name = '', ...fields] = path.split('.');
  let values = itemsOf(lookup(name));
  for (const field of fields) {
    values = values.flatMap((value) =>
      isObject(value) && Object.hasOwn(value, field) ? itemsOf(value[field]) : [],
    );
  }
  return values;
}

/** An answer that holds no JSON is its text. */
export function valueOf(answer: string): Json {
  const found = orNothing(() => jsonIn(answer));
  return found ? found.json : answer.trim();
}

export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function itemsOf(value: Json | undefined): Json[] {
  if (Array.isArray(value)) return value.flatMap(itemsOf);
  return value === undefined || value === null ? [] : [value];
}

/** A gate for `high` must not be passed by `High`. */
function plain(value: Json): string {
  return asText(value).trim().toLowerCase();
}
