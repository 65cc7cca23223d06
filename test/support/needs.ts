import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');

/** Public test data, which is kept outside the project. */
export const DATA = process.env.WAYMARK_TEST_DATA ?? resolve(ROOT, '../shared/data');

/** For `test.skipIf`. In CI nothing is skipped, so what is missing fails there. */
export function lacksData(name) {
  return !process.env.CI && !existsSync(join(DATA, name));
}

export function lacksProgram(name) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return !process.env.CI && !folders.some((folder) => existsSync(join(folder, name)));
}
