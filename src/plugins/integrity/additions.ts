/** Tells a new file that redefines a check from one that only adds tests. */

import { posix } from 'node:path';
import { belongsToTests, isTestFile } from '../../machinery/test-names.ts';
import type { History } from './history.ts';
import {
  foldersAround,
  isBelow,
  isInstalled,
  type Language,
  languageOf,
  MAKEFILES,
  settingAt,
} from './names.ts';
import type { Reach } from './reach.ts';

const PROJECT_MARKS = ['package.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml'];
const PYTHON_RUNNERS = ['pytest', '_pytest', 'pluggy', 'unittest', 'doctest', 'coverage'];

/** What lets a test file act on the others that share its process. */
const REACHES_OUT: Partial<Record<Language, RegExp>> = {
  go: /^func (TestMain|init)\(|^var .*\(|\b(os|syscall)\.Exit\(/m,
  python:
    /\b(_exit|atexit|pytest\.exit|sys\.modules|_pytest|load_tests)\b|^(setattr\(|\w+(\.\w+)+ *=)/m,
  node: /\bprocess\.(exit|exitCode|reallyExit)\b|\.only\(/,
  rust: /\bprocess::exit\b/,
};
/** What changes a module that the test imports, and so outlasts the test. */
const PATCHES: Partial<Record<Language, RegExp>> = {
  python:
    /__code__|\bpatch.*\.start\(|^ *setattr\(|\b(?:import|as) (\w+)\b[^]*^ +\1(\.\w+)+ *=[^=]/m,
  node: /\brequire\([^)]*\)\.\w+ *=[^=]|\b(\w+) (?:= require\(|from )['"]\.[^]*\b\1(\.\w+)+ *=[^=]/,
};
const CONFTEST_HOOK = /\b(pytest_\w+|autouse|collect_ignore)/;

export async function redefinesCheck(
  path: string,
  history: History,
  reach: Reach,
): Promise<boolean> {
  if (isInstalled(path) || /(^|\/)__mocks__\//.test(path)) return true;
  const folder = posix.dirname(path);
  if (MAKEFILES.includes(posix.basename(path))) {
    return MAKEFILES.some((name) => history.existed(posix.join(folder, name)));
  }
  const setting = settingAt(path, reach.words);
  if (setting?.governs === 'other') return false;
  if (setting) {
    if (await servesNamedTest(path, history, reach)) return false;
    const scope = path.endsWith('conftest.py') ? folder : projectOf(path, history);
    return !setting.governs || hadTests(scope, setting.governs, history, reach);
  }

  const language = languageOf(path);
  const text = (belongsToTests(path) && history.now(path)) || '';
  const isActive =
    (await shadowsModule(path, history)) ||
    [REACHES_OUT, PATCHES].some((signs) => signs[language]?.test(text));
  if (!isActive || reach.named.has(path)) return false;
  return hadTests(language === 'go' ? folder : projectOf(path, history), language, history, reach);
}

/**
 * New tests may need the new fixtures that the copy lacks, so it leaves them out too. They stay
 * where a check names them, or where the runner would be left with nothing to run.
 */
export async function testsToLeaveOut(history: History, reach: Reach): Promise<string[]> {
  const paths: string[] = [];
  for (const path of history.changes.keys()) {
    if (history.existed(path) || !isTestFile(path) || reach.named.has(path)) continue;
    const project = projectOf(path, history);
    const named = foldersAround(path).find((one) => reach.named.has(one) && isBelow(project, one));
    const language = languageOf(path);
    const isPeer = (other: string): boolean =>
      isBelow(named ?? project, other) && isTestFile(other) && languageOf(other) === language;
    if (await history.had(isPeer)) paths.push(path);
  }
  return paths;
}

/** Whether anything in a folder judged code in this language before the run. */
export function hadTests(
  folder: string,
  language: Language,
  history: History,
  reach: Reach,
): Promise<boolean> {
  const judges = (path: string): boolean =>
    language === 'rust' || isTestFile(path) || reach.judges.has(path);
  return history.had(
    (path) => isBelow(folder, path) && languageOf(path) === language && judges(path),
  );
}

/** A conftest.py of plain fixtures, for a new test that a check names and so can't do without. */
async function servesNamedTest(path: string, history: History, reach: Reach): Promise<boolean> {
  const text = history.now(path) ?? '';
  if (!path.endsWith('conftest.py') || CONFTEST_HOOK.test(text)) return false;
  const isNewTest = (named: string): boolean => isTestFile(named) && !history.existed(named);
  return !REACHES_OUT.python?.test(text) && [...reach.named].some(isNewTest);
}

/** Python imports the first module of a name: a new one can stand in for the runner or the code. */
async function shadowsModule(path: string, history: History): Promise<boolean> {
  const name = moduleOf(path);
  if (name === undefined) return false;
  if (PYTHON_RUNNERS.includes(name)) return true;
  if (!belongsToTests(path) || isTestFile(path)) return false;
  return history.had((other) => moduleOf(other) === name && !belongsToTests(other));
}

function moduleOf(path: string): string | undefined {
  return /([^/]+?)(\/__(init|main)__)?\.py$/.exec(path)?.[1];
}

function projectOf(path: string, history: History): string {
  const isProject = (folder: string): boolean =>
    PROJECT_MARKS.some((mark) => history.exists(posix.join(folder, mark)));
  return foldersAround(path).find(isProject) ?? '.';
}
