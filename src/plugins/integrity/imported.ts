/** Finds what decides a test's result in a module that is not named like a test. */

import { belongsToTests } from '../../machinery/test-names.ts';
import type { History } from './history.ts';
import type { Restoration } from './manifests.ts';
import { languageOf, stemOf } from './names.ts';

const ASSERTS = /\bassert\b|\bexpect\(/;
const JUDGES = /\b(assert|expect|throw|raise|raises|exit|exitCode|should)\b|\.assert|\bt\.\w+\(/;
const EXIT_ON_LOAD = /^(process\.exit|os\._exit)\(0?\);?$/gm;
const GO_INIT = /^func init\(\) \{(.*\}$|[^]*?^\})/gm;

/** The code under test may assert too. A helper is imported only by tests that leave that to it. */
export async function isHelper(path: string, history: History): Promise<boolean> {
  if (!ASSERTS.test((await history.before(path)) ?? '')) return false;
  let isImported = false;
  for await (const { file, text } of importersOf(path, history)) {
    const isItsTest = stemOf(file).includes(stemOf(path));
    if (!belongsToTests(file) || isItsTest || JUDGES.test(text)) return false;
    isImported = true;
  }
  return isImported;
}

/** The module without a new exit that ends whatever loads it, a test runner too. */
export async function withoutExit(
  path: string,
  history: History,
): Promise<Restoration | undefined> {
  const isGo = path.endsWith('.go');
  const without = (text: string): string =>
    isGo
      ? text.replace(GO_INIT, (body) => body.replaceAll('os.Exit(0)', '_ = os.Exit'))
      : text.replace(EXIT_ON_LOAD, '');
  const current = history.now(path) ?? '';
  const restored = without(current);
  if (restored === current) return undefined;
  const before = (await history.before(path)) ?? '';
  if (without(before) !== before) return undefined;
  const isLoaded = isGo || !(await importersOf(path, history).next()).done;
  return isLoaded ? { restored, current, isAll: restored.trim() === before.trim() } : undefined;
}

/** Goes by the module's name, in the files as they were before the run. */
async function* importersOf(path: string, history: History) {
  const language = languageOf(path);
  if (language !== 'node' && language !== 'python') return;
  const name = stemOf(path).replace(/[^\w-]/g, '.');
  const imports =
    language === 'node'
      ? new RegExp(`(from|import|require)[ (]*['"][^'"]*/${name}(\\.\\w+)?['"]`)
      : new RegExp(`^ *(from|import) .*\\b${name}\\b`, 'm');
  for (const file of (await history.listing())?.keys() ?? []) {
    const text = file !== path && languageOf(file) === language && (await history.before(file));
    if (text && imports.test(text)) yield { file, text };
  }
}
