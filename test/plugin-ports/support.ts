import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch.ts';
import { world } from '../support/world.ts';

/** The files of a Waymark home whose runs the vault plugin stores at `path`. */
export const vaultAt = (path) => ({
  'plugins/vault.js': readFileSync(join(import.meta.dirname, 'plugins', 'vault.js'), 'utf8'),
  'config.yaml': JSON.stringify({ storage: 'vault', plugins: { vault: { options: { path } } } }),
});

/** A world whose user has one plugin, with this as the body of its function. */
export async function plugged(body, options) {
  const w = await world(options);
  writeFiles(w.home, { '.waymark/plugins/mine.js': `export default (host) => { ${body} };` });
  return w;
}

export const shown = ({ stdout, stderr }) => stdout + stderr;
