import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MODELS, world } from './support/world.ts';

const PROBE = `process.on('exit', () => require('node:fs').writeFileSync(
  __dirname + '/loaded.json',
  JSON.stringify({ files: Object.keys(require.cache), builtIns: process.moduleLoadList }),
));`;

/** Each of these costs a millisecond or more. `undici` is what `fetch` loads. */
const COSTLY = /^NativeModule (crypto|child_process|tls|readline|worker_threads|.*undici)$/;

/** The bundler heads each module in a chunk with a comment that holds its path. */
function modulesIn(chunk) {
  const paths = readFileSync(chunk, 'utf8').match(/(?<=^\/\/ )(src|\S*node_modules)\/\S+$/gm) ?? [];
  return paths.map((path) => path.replace(/.*node_modules\/((@[^/]+\/)?[^/]+).*/, 'library $1'));
}

async function loadedByQuestion(model) {
  const w = await world({ model, script: ['Four.'], files: { 'probe.cjs': PROBE } });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(w.folder, 'probe.cjs'))}` };
  const { code } = await w.start(['run', 'Two and two?', ...w.modelFlags], { env }).done;
  expect(code).toBe(0);
  const { files, builtIns } = JSON.parse(w.read('loaded.json'));
  return { modules: [...new Set<string>(files.flatMap(modulesIn))].toSorted(), builtIns };
}

// If a new module belongs on the start path: npx vitest run test/start-path.test.ts --update
test('a plain question loads only the listed modules', async () => {
  const { modules } = await loadedByQuestion(MODELS.chat);
  expect(modules).toContain('src/runtime/drive.ts');
  await expect(`${modules.join('\n')}\n`).toMatchFileSnapshot('start-path.txt');
});

test.for(Object.entries(MODELS))('%s loads no costly part of Node', async ([, model]) => {
  const { builtIns } = await loadedByQuestion(model);
  expect(builtIns).toContain('NativeModule http');
  expect(builtIns.filter((name) => COSTLY.test(name))).toEqual([]);
});
