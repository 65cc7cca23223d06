/** What the user has decided about a project. It is kept in Waymark's home, out of the project's reach. */

import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digest } from '../core/digest.ts';
import { codeOf, InputError, messageOf } from '../core/errors.ts';
import type { Remembered } from '../core/events.ts';
import { isObject } from '../core/json.ts';
import { writePrivately } from '../machinery/private-file.ts';

const RECORD_FORMAT = 1;

export interface ProjectRecord {
  readonly version: number;
  readonly workspace: string;
  /** The files that need trust, as they were when it was given: path to content, in base64. */
  readonly trusted?: Readonly<Record<string, string>>;
  /** How those files stood on the disk. One that still stands so need not be read. */
  readonly stamps?: Readonly<Record<string, string>>;
  /** The scripts of tool contracts, as they were at `waymark trust`: path to hash. */
  readonly scripts?: Readonly<Record<string, string>>;
  /** The keys of the checks that `waymark init` wrote, which need no trust. */
  readonly checks?: readonly string[];
  /** What was approved with `--always`. */
  readonly remembered?: Remembered;
}

export function recordPath(home: string, workspace: string): string {
  const name = basename(workspace)
    .replace(/[^\w.-]/g, '')
    .slice(0, 40);
  return join(home, 'projects', `${name}-${digest(workspace)}.json`);
}

export function readRecord(home: string, workspace: string): ProjectRecord {
  const path = recordPath(home, workspace);
  const blank = { version: RECORD_FORMAT, workspace };
  let record: unknown;
  try {
    record = JSON.parse(readFileSync(path, 'utf8').replace(/^\ufeff/, ''));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return blank;
    throw new InputError(
      `${path} can't be read (${messageOf(error)}). Mend it, or delete it and decide anew.`,
    );
  }
  if (!isObject(record) || record.version !== RECORD_FORMAT) {
    throw new InputError(
      `${path} is not in a format that this Waymark knows. Upgrade Waymark, or delete it.`,
    );
  }
  return record.workspace === workspace ? (record as unknown as ProjectRecord) : blank;
}

export function updateRecord(
  home: string,
  workspace: string,
  change: (record: ProjectRecord) => Partial<ProjectRecord>,
): void {
  const path = recordPath(home, workspace);
  const record = readRecord(home, workspace);
  writePrivately(path, `${JSON.stringify({ ...record, ...change(record) }, undefined, 2)}\n`);
}

export function remember(home: string, workspace: string, more: Remembered): void {
  updateRecord(home, workspace, ({ remembered: known }) => {
    const both = (key: keyof Remembered): string[] => [
      ...new Set([...(known?.[key] ?? []), ...(more[key] ?? [])]),
    ];
    return {
      remembered: { allow: both('allow'), network: both('network'), services: both('services') },
    };
  });
}
