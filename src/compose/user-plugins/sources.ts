/** A plugin's code by value, so that just what was looked at runs, and an old version can run again. */

import { createRequire, registerHooks, stripTypeScriptTypes } from 'node:module';
import { dirname, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { messageOf } from '../../core/errors.ts';
import { realPathOf, statOf } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';

/** Path to text. The first is the plugin's own file. */
export type Sources = ReadonlyMap<string, string>;

const OWN_IMPORT = /\b(?:from|import|require)\s*\(?\s*(['"`])(\.\.?\/[^'"`\n]+)\1/g;
const CODE = /\.([mc]?[jt]s|json)$/i;
const MODULE_SYNTAX = /(^|[;}])\s*(import|export)\b(?!\s*\()/m;
const MARK = /\?plugin=(\d+)$/;

/** The file, and those that it names by a relative path, however deep. */
export function readSources(entry: string): Sources {
  const sources = new Map([[entry, readUserText(entry)]]);
  for (const [path, text] of sources) {
    for (const [, , specifier = ''] of text.matchAll(OWN_IMPORT)) {
      const file = fileFor(specifier, path);
      if (file && !sources.has(file)) sources.set(file, readUserText(file));
    }
  }
  return sources;
}

/** Throws for code that can't be parsed, or that leans on a file which nobody was shown. */
export function requireOneFile(code: string, path: string): void {
  withoutTypes(code, path);
  if (code.search(OWN_IMPORT) !== -1) throw new Error('It must be one file, and import no other.');
}

/** TypeScript's users also write `./a` and `./a.js` for `./a.ts`. */
function fileFor(specifier: string, importer: string): string | undefined {
  return candidatesFor(specifier, importer).find((one) => CODE.test(one) && statOf(one)?.isFile());
}

function candidatesFor(specifier: string, importer: string): string[] {
  const path = resolve(dirname(realPathOf(importer) ?? importer), specifier);
  return [path, path.replace(/js$/, 'ts'), `${path}.ts`, `${path}.js`, `${path}${sep}index.js`];
}

const loaded = new Map<string, Sources>();
let loads = 0;

/** Runs the modules afresh. Their later imports are served until `signal` aborts. */
export async function importAfresh(sources: Sources, signal: AbortSignal): Promise<unknown> {
  if (loads === 0) serveSources();
  const id = String(++loads);
  loaded.set(id, sources);
  signal.addEventListener('abort', () => loaded.delete(id));

  const [entry = ''] = sources.keys();
  const { cache } = createRequire(entry);
  for (const path of sources.keys()) delete cache[path];
  const { default: exported } = await import(urlOf(entry, id));
  // What a compiler makes of `export default` in CommonJS.
  return exported?.default ?? exported;
}

/** Node keeps a module for each address, so each load has addresses of its own. */
function urlOf(path: string, id: string): string {
  return `${pathToFileURL(path).href}?plugin=${id}`;
}

function serveSources(): void {
  registerHooks({
    resolve(specifier, context, next) {
      if (MARK.test(specifier)) return { url: specifier, shortCircuit: true };
      const { parentURL = '' } = context;
      const id = MARK.exec(parentURL)?.[1];
      if (!id || !/^(\.|\/|file:)/.test(specifier)) return next(specifier, context);
      const candidates = candidatesFor(specifier, fileURLToPath(parentURL));
      const path = candidates.find((one) => loaded.get(id)?.has(one));
      if (path) return { url: urlOf(path, id), shortCircuit: true };
      if (parentURL.includes('/node_modules/')) return next(specifier, context);
      // A file whose name is made up as the plugin runs could be one that the run wrote.
      throw new Error(`"${specifier}" was not found. Import a file by a plain relative path.`);
    },
    load(url, context, next) {
      const sources = loaded.get(MARK.exec(url)?.[1] ?? '');
      const text = sources?.get(fileURLToPath(url));
      if (text === undefined) return next(url, context);
      return { ...moduleOf(fileURLToPath(url), text), shortCircuit: true };
    },
  });
}

/** The format comes from the file alone, whatever a package.json above it says. */
function moduleOf(path: string, text: string): { format: string; source: string } {
  if (/\.json$/i.test(path)) return { format: 'json', source: text };
  const source = /ts$/i.test(path) ? withoutTypes(text, path) : text;
  const isCommon = /\bexports\b/.test(source) && !MODULE_SYNTAX.test(source);
  return { format: isCommon && !/\.m.s$/i.test(path) ? 'commonjs' : 'module', source };
}

function withoutTypes(text: string, path: string): string {
  // Node warns that this is experimental, which is nothing that a user could act on.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => undefined;
  try {
    return stripTypeScriptTypes(text);
  } catch (error) {
    const line = /^:?(\d+)\n/.exec((error as Error).stack ?? '')?.[1];
    throw new Error(`${messageOf(error)} (${path}${line ? `:${line}` : ''})`);
  } finally {
    process.emitWarning = emitWarning;
  }
}
