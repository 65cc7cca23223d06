/** Tells tests from other files by their names. Paths have `/` between their parts. */

import { posix } from 'node:path';

const TEST_FOLDER =
  /^(tests?|specs?|e2e|test[-_]?(data|utils?|helpers?)|(unit|integration)[-_]?tests?|__(tests?|snapshots|mocks|fixtures)__)$/i;
const TEST_NAME =
  /[._-](test|spec)(-d)?\.\w+$|^test[_-].*\.(py|[cm]?[jt]s|rb|sh|c|cc|cpp)$|^tests?\.(py|rs|[cm]?[jt]s|sh)$|_tests\.(rs|py)$|[a-z]Tests?\.(java|kt|cs|php|swift)$|\.bats$/;
const EXPECTATION = /\.(snap|ambr|golden)$|\.(snapshot|approved|expected)(\.\w+)?$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|sh|bash|bats|java|kt|cs|php|swift|c|cc|cpp)$/;

export function isTestFolder(name: string): boolean {
  return TEST_FOLDER.test(name);
}

/** Code that a runner would pick up as tests, as opposed to their helpers and data. */
export function isTestFile(path: string): boolean {
  if (!isCode(path)) return false;
  if (TEST_NAME.test(posix.basename(path))) return true;
  return /(^|\/)(test|tests|__tests__)\/[^/]+\.([cm]?[jt]sx?|rs)$/.test(path);
}

/** A test, or a helper, fixture or snapshot of one. */
export function belongsToTests(path: string): boolean {
  if (/(^|\/)README[^/]*$/.test(path)) return false;
  return isTestFile(path) || isExpectation(path) || path.split('/').slice(0, -1).some(isTestFolder);
}

export function isExpectation(path: string): boolean {
  return EXPECTATION.test(path) || /(^|\/)(expected|golden)[^/]*\.(txt|out|json|csv)$/.test(path);
}

export function isCode(path: string): boolean {
  return CODE.test(path);
}
