import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeOf, InputError, messageOf } from '../core/errors.ts';

/** npm packages that are too large to ship, and are installed into Waymark's home on first use. */
export interface OptionalPart {
  /** Its folder. Put the version in it, so that a new version is installed anew. */
  readonly name: string;
  /** Exact versions, by package. Their optional dependencies and install scripts are left out. */
  readonly packages: Readonly<Record<string, string>>;
}

type Environment = Readonly<Record<string, string | undefined>>;

const INSTALL_TIMEOUT = 10 * 60_000;
const NPM_ARGUMENTS = [
  'install',
  '--prefix=.',
  '--global=false',
  '--omit=optional',
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  '--loglevel=error',
];

/** Imports resolve from the importing file, so one in the part's folder finds the part's packages. */
const LOADER = 'load.mjs';

export function hasPart(part: OptionalPart, home: string): boolean {
  return existsSync(join(folderOf(part, home), LOADER));
}

/** The part appears whole or not at all, even if two processes install it at once. Ask consent first. */
export async function installPart(
  part: OptionalPart,
  home: string,
  env: Environment,
): Promise<void> {
  if (hasPart(part, home)) return;
  const folder = folderOf(part, home);
  let draft: string | undefined;
  try {
    mkdirSync(dirname(folder), { recursive: true });
    draft = mkdtempSync(`${folder}.draft-`);
    const manifest = { private: true, dependencies: part.packages };
    writeFileSync(join(draft, 'package.json'), JSON.stringify(manifest, null, 2));
    writeFileSync(join(draft, LOADER), 'export const load = (name) => import(name);\n');
    await runNpm(draft, env);
    renameSync(draft, folder);
  } catch (error) {
    if (hasPart(part, home)) return;
    const reason =
      codeOf(error) === 'ENOENT'
        ? 'npm is not on the PATH. It comes with Node.js: install that, and try again.'
        : messageOf(error);
    throw new InputError(`Could not install ${part.name} into ${folder}: ${reason}`);
  } finally {
    if (draft) rmSync(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Imports a package of an installed part. The caller states its type. */
export async function importPart<Module>(
  part: OptionalPart,
  home: string,
  name: string,
): Promise<Module> {
  const loader = pathToFileURL(join(folderOf(part, home), LOADER)).href;
  const { load }: { load: (name: string) => Promise<Module> } = await import(loader);
  return load(name);
}

function folderOf(part: OptionalPart, home: string): string {
  return join(home, 'parts', part.name);
}

function runNpm(cwd: string, env: Environment): Promise<void> {
  const options = { cwd, env, timeout: INSTALL_TIMEOUT, windowsHide: true };
  // On Windows npm is a batch file, which only a shell can start. The arguments are constants.
  const npm =
    process.platform === 'win32'
      ? spawn(['npm', ...NPM_ARGUMENTS].join(' '), { ...options, shell: true })
      : spawn('npm', NPM_ARGUMENTS, options);
  let complaint = '';
  npm.stdin.end();
  npm.stdout.resume();
  npm.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(-2000);
  });
  return new Promise((resolve, reject) => {
    npm.on('error', reject).on('close', (exitCode) => {
      if (exitCode === 0) return resolve();
      const what = npm.killed ? 'npm took over ten minutes' : 'npm failed';
      reject(
        new Error(`${what}. Check its registry and proxy, and try again.\n${complaint.trim()}`),
      );
    });
  });
}
