/** Reports of Waymark's own faults. Nothing here loads before one happens, or `doctor` looks. */

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import manifest from '../../package.json' with { type: 'json' };
import { secretsOf } from '../compose.ts';
import { codeOf, InputError, ModelError, StoreError } from '../core/errors.ts';
import { entriesOf, orNothing } from '../machinery/disk.ts';
import { headOf } from '../machinery/encoding.ts';
import { writePrivately } from '../machinery/private-file.ts';
import type { Run } from '../runtime/run.ts';
import { placeOf, waymarkHome } from '../settings/places.ts';
import { type Caller, surroundingsOf } from './caller.ts';
import { quoted } from './command-line.ts';

const REPORT_FORMAT = 1;
const MOST_REPORTS = 20;
const LONGEST_REPORT = 20_000;
const TASK =
  'Diagnose this crash of Waymark: its likely cause, and a way around it. Change nothing.';

/** Gives what to tell the user: the error, masked, and where its report is. */
export function reportCrash(error: unknown, argv: readonly string[], caller: Caller): string {
  const mask = maskFor(caller);
  const saved = save(error, `Arguments: ${JSON.stringify(argv)}`, mask, caller);
  const whole = mask(inspect(error));
  return saved ? `Waymark crashed: ${whole.split('\n')[0]}\n${saved}` : whole;
}

/** Gives nothing where the provider, the user's input or the machine is at fault. */
export function reportFailure(error: unknown, run: Run, caller: Caller): string | undefined {
  const isExplained = [ModelError, InputError, StoreError].some((kind) => error instanceof kind);
  // A code such as ENOSPC tells of the machine. Node's own ERR_ codes tell of a wrong call.
  if (isExplained || /^(?!ERR_)./.test(codeOf(error) ?? '')) return undefined;
  const scene = `Run: ${run.id}, at step ${run.state.spent.steps}`;
  return save(error, scene, (text) => run.ports.mask(text), caller);
}

/** Oldest first. */
export function crashReports(home: string): string[] {
  const folder = join(home, 'crashes');
  const names = entriesOf(folder).map(({ name }) => name);
  return names
    .filter((name) => /^\d{4}-.*\.txt$/.test(name))
    .toSorted()
    .map((name) => join(folder, name));
}

/** A run can't read Waymark's home, so the user's shell hands it the report. */
export function diagnoseCommand(report: string): string {
  const run = `waymark run ${quoted(TASK)}`;
  const path = quoted(report);
  return process.platform === 'win32' ? `Get-Content ${path} | ${run}` : `${run} < ${path}`;
}

function maskFor(caller: Caller): (text: string) => string {
  const place = orNothing(() => placeOf(caller.cwd)) ?? { workspace: caller.cwd, cwd: caller.cwd };
  return secretsOf(place, surroundingsOf(caller)).mask;
}

function save(
  error: unknown,
  scene: string,
  mask: (text: string) => string,
  caller: Caller,
): string | undefined {
  const home = waymarkHome(caller.env);
  const time = new Date().toISOString();
  const path = join(home, 'crashes', `${time.replaceAll(':', '-')}-${process.pid}.txt`);
  const report = [
    `Waymark crash report, format ${REPORT_FORMAT}`,
    `Time: ${time}`,
    `Waymark ${manifest.version}, Node ${process.version}, ${process.platform} ${process.arch}`,
    `Folder: ${caller.cwd}`,
    // Text is masked before it is cut, since a part of a secret would not be recognised.
    headOf(mask(scene), LONGEST_REPORT / 10),
    '',
    inspect(error, { maxStringLength: null, breakLength: Infinity }),
  ].join('\n');
  return orNothing(() => {
    writePrivately(path, `${headOf(mask(report), LONGEST_REPORT)}\n`);
    for (const old of crashReports(home).slice(0, -MOST_REPORTS)) rmSync(old, { force: true });
    return `A report is in ${path}. \`waymark doctor\` shows how to have it diagnosed.`;
  });
}
