import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/needs.ts';
import { world } from '../support/world.ts';

/** The example project, with the real Cucumber and Stryker installed. */
export async function lateFees({ files = {}, hasChecks = false, ...options }) {
  const place = await world(options);
  cpSync(join(ROOT, 'examples', 'late-fees'), place.folder, { recursive: true });
  if (!hasChecks) rmSync(join(place.folder, '.agents'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(place.folder, 'node_modules'), 'junction');
  place.put(files);
  return place;
}

export const taskWith = (evidence) => JSON.stringify({ result: 'Do it.', evidence: [evidence] });

export const table = (...rows) =>
  [
    '| Requirement | Scenario | Test | Gap |',
    '| --- | --- | --- | --- |',
    ...rows.map((cells) => `| ${[0, 1, 2, 3].map((at) => cells[at] ?? '').join(' | ')} |`),
  ].join('\n');

export const writeAll = (files) => ({
  calls: Object.entries(files).map(([path, content]) => ({
    name: 'write',
    arguments: { path, content },
  })),
});
