/** The files that installing the packed package adds, its dependencies included. */

import { execSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Row } from './row.ts';
import { inScratch, ROOT } from './site.ts';

/** Packs a copy without scripts, since some versions of npm build again whatever they are told. */
function pack(folder: string): string {
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const cwd = join(folder, 'package');
  for (const name of [...manifest.files, 'README.md', 'LICENSE']) {
    if (existsSync(join(ROOT, name)))
      cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  }
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  return execSync('npm pack --silent --pack-destination ..', { cwd, encoding: 'utf8' }).trim();
}

function sizeOf(folder: string): number {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0);
}

export const SIZE_ROW: Row = {
  name: 'size: installed',
  unit: 'MB',
  target: 40,
  measure: () =>
    inScratch(async (cwd) => {
      writeFileSync(join(cwd, 'package.json'), '{}');
      const install = `npm install ./${pack(cwd)} --prefix . --prefer-offline --no-audit --no-fund`;
      execSync(install, { cwd, stdio: 'pipe' });
      return { value: sizeOf(join(cwd, 'node_modules')) / 1e6 };
    }),
};
