/** Merges answers into a CSV file that Excel opens as it is. */

import { stringify } from 'csv-stringify/sync';
import { isObject, type Json, type JsonObject } from '../../api.ts';
import { asText } from './conditions.ts';

export interface Entry {
  readonly file?: string;
  readonly item?: string;
  readonly status: string;
  readonly answer?: Json;
  readonly reason?: string;
}

/** A failed file has a row too, so that the sheet never looks complete when it is not. */
export function sheetOf(entries: readonly Entry[], source: 'file' | 'item'): string {
  const rows = entries.flatMap((entry) =>
    (entry.reason === undefined ? rowsOf(entry.answer) : [{ failed: entry.reason }]).map((row) => ({
      from: entry[source],
      cells: new Map(Object.entries(row)),
    })),
  );
  const named = new Set(rows.flatMap(({ cells }) => [...cells.keys()]));
  const columns = [...named].toSorted((a, b) => Number(a === 'failed') - Number(b === 'failed'));
  const table = [
    [named.has(source) ? `source ${source}` : source, ...columns],
    ...rows.map(({ from, cells }) => [from, ...columns.map((column) => cells.get(column))]),
  ];
  return stringify(
    table.map((row) => row.map(cellOf)),
    { bom: true, record_delimiter: 'windows', quoted_string: true },
  );
}

/** A list gives a row for each item. So does an object's only list of objects. */
function rowsOf(answer: Json | undefined): JsonObject[] {
  if (Array.isArray(answer))
    return answer.map((item: Json) => (isObject(item) ? item : { answer: item }));
  if (!isObject(answer)) return [{ answer }];
  const [list, second] = Object.entries(answer).filter(
    ([, value]) => Array.isArray(value) && value.every(isObject),
  );
  if (!list || second) return [answer];
  const { [list[0]]: items, ...shared } = answer;
  const rows = rowsOf(items).map((row) => ({ ...shared, ...row }));
  return rows.length === 0 && Object.keys(shared).length > 0 ? [shared] : rows;
}

/** A leading apostrophe keeps text from being read as a formula. Numbers stay numbers. */
function cellOf(value: Json | undefined): string | number {
  if (typeof value === 'number') return value;
  const text = asText(value);
  return /^([\t\r]|\s*[=+\-@＝＋－＠])/.test(text) ? `'${text}` : text;
}
