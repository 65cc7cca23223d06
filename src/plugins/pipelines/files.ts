/** The files that a pipeline goes through, and those that it delivers. */

import { globSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import { InputError } from '../../api.ts';
import { orNothing, statOf } from '../../machinery/disk.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import type { Stage } from './format.ts';
import { fill, type Plan, placed } from './plan.ts';

/** What Office and Windows leave in a folder. */
const CLUTTER = /(^|\/)(~\$[^/]*|thumbs\.db|desktop\.ini)$/i;

const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Never the pipeline's own output. Throws `InputError` where there are none. */
export function filesFor(written: string, plan: Omit<Plan, 'call'>, cwd: string): string[] {
  const { folder, groups } = plan;
  // A terminal puts quotes around a folder that is dropped into it.
  const input = plan.input.replace(/^(["'])(.*)\1$/, '$2');
  const pattern = fill(written, { input, folder });
  const merged = groups
    .flat()
    .flatMap(({ for_each: each, save }) => (each === written && save) || []);
  const outputs = new Set(merged.map((save) => resolve(cwd, fill(save, { folder }))));
  const files = matching(pattern, cwd).filter(
    (file) => !outputs.has(resolve(cwd, file)) && !CLUTTER.test(file),
  );
  if (files.length > 0) return files;
  throw new InputError(`No file matches "${pattern}" in ${cwd}. Check the name.`);
}

/** A name that exists is taken as it is, even if it looks like a glob. */
function matching(pattern: string, cwd: string): string[] {
  const named = pattern === '' ? undefined : orNothing(() => resolvePath(cwd, pattern));
  const stats = named === undefined ? undefined : statOf(named);
  if (named && stats?.isFile()) return [displayPath(cwd, named)];
  const [base, glob] = named && stats ? [named, '**/*'] : [cwd, pattern];
  return globSync(glob, { cwd: base, exclude: ['**/node_modules'] })
    .map((file) => resolve(base, file))
    .filter((path) => statOf(path)?.isFile())
    .map((path) => displayPath(cwd, path))
    .toSorted(inOrder);
}

/** What a stage has saved, frozen or named in its evidence. */
export function artifactsOf(stage: Stage, plan: Plan, cwd: string): string[] {
  const named = (stage.evidence ?? []).flatMap((gate) => {
    if (gate.kind === 'file') return gate.subject;
    return ('of' in gate && gate.of) || [];
  });
  const patterns = placed([...named, ...(stage.freeze ?? []), stage.save ?? []].flat(), plan);
  return [...new Set(patterns.flatMap((pattern) => matching(pattern, cwd)))].filter(
    (path) => !path.endsWith('/state.json'),
  );
}

/** Null where the file is gone. */
export function stampOf(file: string, cwd: string): string | null {
  const path = resolve(cwd, file);
  const bytes = statOf(path)?.isFile() && orNothing(() => readFileSync(path));
  return bytes ? `${bytes.length}:${crc32(bytes)}` : null;
}
