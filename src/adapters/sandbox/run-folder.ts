/** The folders for a run's mounts and pipes. They hold nothing that must last. */

import { mkdirSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { entriesOf, statOf } from '../../machinery/disk.ts';
import { buildsFolder } from './caches.ts';

/** Milliseconds. A process id says little where several containers share one home. */
const STALE = 24 * 60 * 60_000;

export function makeRunFolder(home: string): string {
  const parent = buildsFolder(home);
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  for (const { name } of entriesOf(parent)) {
    const pid = /^run-(\d+)-/.exec(name)?.[1];
    if (!pid || statOf(`/proc/${pid}`)) continue;
    const age = Date.now() - (statOf(`${parent}/${name}`)?.mtimeMs ?? Date.now());
    if (age > STALE) removeRunFolder(`${parent}/${name}`);
  }
  return mkdtempSync(`${parent}/run-${process.pid}-`);
}

export function removeRunFolder(folder: string): void {
  try {
    for (const { name } of entriesOf(folder)) {
      // The kernel leaves a folder there that nobody may list.
      if (statOf(`${folder}/${name}/work`)) rmdirSync(`${folder}/${name}/work`);
    }
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // A later run tries again.
  }
}
