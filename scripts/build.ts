/** Bundles the source into dist/: split CommonJS, which starts fastest, with its types and licences. */

import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Plugin } from 'rolldown';
import { writePrices } from './prices.ts';

const ROOT = resolve(import.meta.dirname, '..');
const QUICKJS = '@jitl/quickjs-wasmfile-release-sync/wasm';
const STAGING = join(ROOT, '.cache', `dist-${process.pid}`);

/**
 * Each file takes time to load, so what loads together is kept together. A chunk holds the modules
 * that it names here, and all that they import and no earlier chunk holds.
 */
const CHUNKS = {
  // All that old versions of Node share with the rest. They can't load the chunks below.
  base: ['hosts/launcher/version.ts', 'settings/places.ts', 'machinery/nearest.ts'],
  main: ['hosts/cli/main.ts'],
  engine: [
    'operations/start.ts',
    'adapters/model/prices.ts',
    'adapters/model/wire/format.ts',
    'adapters/model/wire/openai.ts',
  ],
  headless: ['hosts/cli/commands/run.ts'],
};

const groups = Object.entries(CHUNKS).map(([name, modules]) => ({
  name,
  test: (id: string) => modules.some((module) => resolve(id) === join(ROOT, 'src', module)),
}));

/** `import text from './file?raw'` gives the file's text, as it does in the tests. */
const rawText: Plugin = {
  name: 'raw-text',
  load(id) {
    if (!id.endsWith('?raw')) return null;
    return { code: readFileSync(id.slice(0, -'?raw'.length), 'utf8'), moduleType: 'text' };
  },
};

async function bundle(): Promise<string[]> {
  const { output } = await build({
    cwd: ROOT,
    input: {
      loader: 'src/hosts/launcher/loader.ts',
      waymark: 'src/hosts/launcher/index.ts',
      index: 'src/hosts/library/index.ts',
      child: 'src/hosts/library/child.ts',
      'code-thread': 'src/plugins/code-mode/thread.ts',
    },
    platform: 'node',
    plugins: [rawText],
    external: [/^@vscode\/ripgrep/],
    resolve: { mainFields: ['module', 'main'] },
    output: {
      dir: STAGING,
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      codeSplitting: { groups },
      // Full minification starts no faster, and would spoil stack traces.
      minify: 'dce-only',
      comments: false,
      // One wide character would make V8 keep a whole chunk at two bytes a character.
      charset: 'ascii',
    },
  });
  return output.flatMap((chunk) => (chunk.type === 'chunk' ? chunk.moduleIds : []));
}

/** Ships only the declarations that the public API leads to. */
function writeTypes(): void {
  const all = `${STAGING}-types`;
  const tsc = join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc');
  const args = ['-p', 'tsconfig.types.json', '--outDir', all];
  execFileSync(process.execPath, [tsc, ...args], { cwd: ROOT, stdio: ['ignore', 2, 2] });

  const needed = new Set([join('hosts', 'library', 'index.d.ts')]);
  for (const file of needed) {
    cpSync(join(all, file), join(STAGING, 'types', file));
    for (const [, stem] of readFileSync(join(all, file), 'utf8').matchAll(/from '(\..*)\.ts'/g)) {
      needed.add(join(file, '..', `${stem}.d.ts`));
    }
  }
  rmSync(all, { recursive: true });
}

/** The libraries that are bundled ask for their licence to travel with them. */
function writeLicences(modules: readonly string[]): void {
  const folders = modules.flatMap(
    (id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? [],
  );
  const pricesFolder = join(ROOT, 'node_modules', '@pydantic', 'genai-prices');
  const notices = [...new Set<string>([...folders, pricesFolder])].toSorted().map((folder) => {
    const { name, version, license } = JSON.parse(
      readFileSync(join(folder, 'package.json'), 'utf8'),
    );
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
  });
  writeFileSync(join(STAGING, 'THIRD-PARTY.txt'), notices.join(`\n${'-'.repeat(80)}\n`));
}

await writePrices();
writeLicences(await bundle());
writeTypes();
cpSync(fileURLToPath(import.meta.resolve(QUICKJS)), join(STAGING, 'quickjs.wasm'));
rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
renameSync(STAGING, join(ROOT, 'dist'));
