/** Says which lines Stryker mutates, and starts the project's own installation of it. */

import { resolve } from 'node:path';
import { diffLines } from 'diff';
import type { MutationEvidence, RunContext } from '../../api.ts';
import { textOf } from '../../machinery/disk.ts';
import { withLf } from '../../machinery/encoding.ts';
import { belongsToTests, isCode } from '../../machinery/test-names.ts';
import { filesInScope } from './scope.ts';

const SOURCE = /\.([cm]?[jt]sx?|vue|svelte)$/;
const NOT_THE_PRODUCT =
  /^features\/|(^|\/)(\.|step[-_]?definitions\/|features\/support\/|cucumber\.\w+$)|\.(d|steps|conf|config)\.\w+$/;

/** Comments that turn mutants off, and code that can tell when one is active. */
const EVASION = /Stryker disable|__stryker|stryMutAct|stryNS_|pragma: no mutate|mutants::skip/i;

/** Milliseconds. After that, all of a file counts as changed. */
const LONGEST_DIFF = 2000;

/** Lines that the work added or changed, counted from 1. */
interface Stretch {
  readonly file: string;
  readonly first: number;
  readonly lines: readonly string[];
}

/** The places where the work, in source or tests, would get around mutation testing. */
export async function evasions(run: RunContext): Promise<string[]> {
  const stretches = await stretchesOf({ subject: '**', changed: true }, run);
  return stretches.flatMap(({ file, first, lines }) =>
    lines.flatMap((line, at) => (EVASION.test(line) ? `${file}:${first + at} ${line.trim()}` : [])),
  );
}

export function isOfProduct(file: string): boolean {
  return !belongsToTests(file) && !NOT_THE_PRODUCT.test(file);
}

/** Entries for Stryker's option `mutate`. */
export async function targetsOf(evidence: MutationEvidence, run: RunContext): Promise<string[]> {
  const targets = (await stretchesOf(evidence, run))
    .filter(({ file }) => SOURCE.test(file) && isOfProduct(file))
    .map(({ file, first, lines }) => {
      // Stryker reads a name such as `[id].ts` as a glob, and a glob can't take a range.
      const asGlob = file.replace(/[[\]{}()*?!]/g, '?');
      return asGlob === file ? `${file}:${first}-${first + lines.length - 1}` : asGlob;
    });
  return [...new Set(targets)];
}

/** The project's config says how its tests run. These options say what is mutated and reported. */
export function strykerModule(mutate: readonly string[]): string {
  return `
    import { dirname, relative } from 'node:path';
    import { Stryker } from '@stryker-mutator/core';
    const report = process.env.WAYMARK_REPORT;
    await new Stryker({
      mutate: ${JSON.stringify(mutate)},
      reporters: ['json'],
      jsonReporter: { fileName: report },
      tempDirName: relative('.', dirname(report)) + '/copies',
      thresholds: { break: null },
      incremental: false,
      inPlace: false,
      dryRunOnly: false,
    }).runMutationTest();`;
}

async function stretchesOf(
  scope: Pick<MutationEvidence, 'subject' | 'changed'>,
  run: RunContext,
): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  for (const { file, before } of await filesInScope(scope, run)) {
    if (!SOURCE.test(file) && !isCode(file)) continue;
    const now = withLf(textOf(resolve(run.cwd, file)));
    const parts = diffLines(withLf(await before()), now, { timeout: LONGEST_DIFF });
    let first = 1;
    for (const { value, added, removed } of parts ?? diffLines('', now)) {
      const lines = value.replace(/\n$/, '').split('\n');
      if (added) stretches.push({ file, first, lines });
      if (!removed) first += lines.length;
    }
  }
  return stretches;
}
