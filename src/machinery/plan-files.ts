import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { codeOf, InputError, messageOf } from '../core/errors.ts';
import { PLAN_FILES } from '../core/planning.ts';
import { readUserText } from './encoding.ts';
import { displayPath } from './paths.ts';

/** Bytes. A plan has to fit a window, with room left for the work. */
const LARGEST = 128 * 1024;

export interface PlanFiles {
  readonly task: string;
  readonly plan: string;
  readonly digest: string;
}

export function readPlanFiles(folder: string, cwd: string): PlanFiles {
  const [task = '', plan = ''] = PLAN_FILES.map((name) => readPlanText(join(folder, name), cwd));
  const hash = createHash('sha256').update(JSON.stringify([task, plan]));
  return { task, plan, digest: hash.digest('hex') };
}

/** Throws `InputError` for a file that is missing, empty, too large or not text. */
export function readPlanText(path: string, cwd: string): string {
  let problem: string;
  try {
    const text = readUserText(path, LARGEST);
    if (text.trim() !== '') return text;
    problem = 'is empty.';
  } catch (error) {
    problem = codeOf(error) === 'ENOENT' ? 'does not exist.' : `can't be read: ${messageOf(error)}`;
  }
  throw new InputError(`${displayPath(cwd, path)} ${problem}`);
}
