/** Gets the files of one origin. Nothing of the pack's is run. */

import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix, resolve } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, InputError, messageOf } from '../../core/errors.ts';
import { lastChars } from '../../machinery/clip.ts';
import { statOf } from '../../machinery/disk.ts';
import { sha256 } from '../../machinery/packs/consent.ts';
import type { Environment } from '../../settings/places.ts';
import { type Files, MOST_BYTES, readFolder, TOO_LARGE } from './files.ts';
import { isRemote, type Origin } from './source.ts';

export interface Fetcher {
  /** Where relative paths start. */
  readonly level: string;
  readonly env: Environment;
  /** Throws unless the user agrees. */
  approve(text: string, question: string): Promise<void>;
}

export interface Fetched {
  readonly files: Files;
  /** The origin, with the commit or version that it led to. */
  readonly pin: Origin;
}

type Of<Kind> = Extract<Origin, { kind: Kind }>;

const PATIENCE = 5 * 60_000;

/** The same bytes on every machine, and no program but git's own. */
const GIT_SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.autocrlf=false',
  'core.eol=lf',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);
const GIT_VARIABLES = {
  GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LFS_SKIP_SMUDGE: '1',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_DIR: '.git',
  GIT_WORK_TREE: '.',
  GIT_INDEX_FILE: '.git/index',
};

export async function fetchOrigin(origin: Origin, fetcher: Fetcher): Promise<Fetched> {
  switch (origin.kind) {
    case 'folder':
      return { files: folderAt(resolve(fetcher.level, origin.url)), pin: origin };
    case 'archive':
      return fromArchive(origin, await bytesAt(origin.url, fetcher));
    case 'git':
      return inScratch((folder) => fromGit(origin, folder, fetcher));
    case 'npm':
      return inScratch((folder) => fromNpm(origin, folder, fetcher));
    case 'command': {
      await fetcher.approve(`The pack is made by this command: ${origin.command}`, 'Run it?');
      const output = await run(origin.command, [], fetcher.level, fetcher.env, true);
      return {
        files: folderAt(resolve(fetcher.level, output.split('\n').at(-1) ?? '')),
        pin: origin,
      };
    }
  }
}

function folderAt(path: string, within?: string): Files {
  if (statOf(path)?.isDirectory()) return readFolder(path, within);
  throw new InputError(`There is no folder ${path}.`);
}

async function fromArchive(origin: Of<'archive'>, bytes: Buffer): Promise<Fetched> {
  const pin = { ...origin, sha256: sha256(bytes) };
  if (origin.sha256 && origin.sha256.toLowerCase() !== pin.sha256)
    throw new InputError(`${origin.url} does not have the hash that it is pinned to.`);
  return { files: (await import('./archive.ts')).readArchive(bytes), pin };
}

async function fromGit(origin: Of<'git'>, folder: string, fetcher: Fetcher): Promise<Fetched> {
  const git = (...args: string[]): Promise<string> =>
    run('git', [...GIT_SETTINGS, ...args], folder, { ...fetcher.env, ...GIT_VARIABLES });
  const url = isRemote(origin.url) ? origin.url : resolve(fetcher.level, origin.url);
  const wanted = origin.commit ?? origin.ref ?? 'HEAD';
  await git('init', '--quiet', '--template=');
  const revision = await git('fetch', '--quiet', '--depth=1', '--', url, wanted).then(
    () => 'FETCH_HEAD',
    async (error: unknown) => {
      // Not every server hands out a commit by its hash, and none by a short one.
      if (!/^[\da-f]{7,}$/i.test(wanted)) throw error;
      await git('fetch', '--quiet', '--', url, 'refs/heads/*:refs/b/*', 'refs/tags/*:refs/t/*');
      return wanted;
    },
  );
  const commit = await git('rev-parse', '--verify', `${revision}^{commit}`);
  const path = posix.normalize(origin.path ?? '.');
  const sizes = await git('ls-tree', '-r', '--format=%(objectsize)', commit, '--', path);
  if (sizes === '') throw new InputError(`${origin.url} has no folder ${path} at ${wanted}.`);
  if (sizes.split('\n').reduce((sum, size) => sum + (Number(size) || 0), 0) > MOST_BYTES)
    throw new InputError(TOO_LARGE);
  await git('checkout', '--quiet', commit, '--', path);
  rmSync(join(folder, '.git'), { recursive: true });
  return { files: folderAt(join(folder, path), folder), pin: { ...origin, commit } };
}

async function fromNpm(origin: Of<'npm'>, folder: string, { env }: Fetcher): Promise<Fetched> {
  const spec = `${origin.package}@${origin.version ?? 'latest'}`;
  const args = ['pack', '--ignore-scripts', '--json', '--no-update-notifier', '--prefix=.'];
  const variables = { ...env, ...(origin.registry && { npm_config_registry: origin.registry }) };
  // On Windows npm is a batch file, which only a shell can start. The spec holds no quote.
  await (process.platform === 'win32'
    ? run(`npm ${args.join(' ')} "${spec}"`, [], folder, variables, true)
    : run('npm', [...args, spec], folder, variables));
  const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz')) ?? '';
  const files = (await import('./archive.ts')).readArchive(readSmall(join(folder, tarball)));
  const { version } = JSON.parse(String(files.get('package.json')?.bytes)) as { version: string };
  return { files, pin: { ...origin, version } };
}

export async function bytesAt(url: string, { level, env }: Fetcher): Promise<Buffer> {
  if (!/^https?:/.test(url)) return readSmall(resolve(level, url));
  try {
    // Early releases of Node 24 lack it.
    process.getBuiltinModule('node:http').setGlobalProxyFromEnv?.(env);
    const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE) });
    if (!response.ok) throw new Error(`the server answered ${response.status}.`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error(TOO_LARGE);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw new InputError(`Could not download ${url}: ${messageOf(error)}`);
  }
}

function readSmall(path: string): Buffer {
  const stats = statOf(path);
  if (!stats?.isFile()) throw new InputError(`There is no file ${path}.`);
  if (stats.size > MOST_BYTES) throw new InputError(TOO_LARGE);
  return readFileSync(path);
}

async function inScratch<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-pack-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function run(
  program: string,
  args: readonly string[],
  cwd: string,
  env: Environment,
  shell = false,
): Promise<string> {
  const options = { cwd, env, shell, timeout: PATIENCE, maxBuffer: MOST_BYTES, windowsHide: true };
  try {
    const running = promisify(execFile)(program, args, options);
    running.child.stdin?.end();
    return (await running).stdout.trim();
  } catch (error) {
    if (codeOf(error) === 'ENOENT')
      throw new InputError(`This source needs ${program} on the PATH.`);
    const { stderr = '', killed } = error as { stderr?: string; killed?: boolean };
    const why = killed ? 'it took over five minutes.' : lastChars(stderr.trim(), 1000);
    throw new InputError(`Could not get the pack with ${program}: ${why}`);
  }
}
