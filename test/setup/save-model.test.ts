import { lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { saveModel } from '../../src/operations/setup/save-model.ts';
import { readUserConfig } from '../../src/settings/read.ts';
import { scratch } from '../support/scratch.ts';

test('any id that a server lists reads back, through a link, with the rest kept', async () => {
  const home = scratch({ 'dotfiles.yaml': '# Mine\nautonomy: step # careful\n' });
  symlinkSync('dotfiles.yaml', join(home, 'config.yaml'));
  const ids = fc.oneof(fc.string(), fc.constantFrom('a: b', 'x #1', '通义', 'a\nsandbox: false'));
  const property = fc.asyncProperty(ids, async (id) => {
    const model = `compatible/${id}`.trim();
    saveModel(home, { model, models: {} });
    expect(await readUserConfig(home, home)).toEqual({ model, autonomy: 'step' });
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
  expect(lstatSync(join(home, 'config.yaml')).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(home, 'dotfiles.yaml'), 'utf8')).toMatch(/# Mine[^]*# careful/);
});
