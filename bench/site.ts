/** Where the built command is measured: a git repository, a home of its own, a scripted model. */

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { scriptedServer } from '../test/support/scripted-server/index.ts';

export const ROOT = resolve(import.meta.dirname, '..');

/** A model for each wire format. */
export const MODELS = {
  chat: 'compatible/scripted',
  messages: 'anthropic/claude-sonnet-4-5',
  responses: 'openai/gpt-5',
  gemini: 'google/gemini-2.5-flash',
};

export interface Scenario {
  readonly model?: string;
  readonly files?: Readonly<Record<string, string>>;
  readonly flags?: readonly string[];
  /** The calls that the model makes, one a step, before it answers. */
  readonly calls?: readonly { name: string; arguments: object }[];
  /** Milliseconds that the model takes for each reply. */
  readonly thinking?: number;
}

export interface Request {
  /** When it arrived, and when its reply was sent. */
  readonly at: number;
  readonly repliedAt: number;
  readonly raw: string;
  /** What it adds to the conversation: the result of the last call. */
  readonly last: string;
}

export interface Launch {
  readonly pid: number;
  readonly at: number;
  /** The requests that it sent. Rejects unless it exits with 0. */
  readonly done: Promise<Request[]>;
}

export interface Site {
  waymark(): Launch;
  bareNode(): Launch;
  /** Milliseconds that `git status` takes. */
  timeGitStatus(): number;
}

export async function inScratch<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Lends a site whose home has been used once. */
export function atSite<Value>(
  { model = MODELS.chat, files = {}, flags = [], calls = [], thinking }: Scenario,
  work: (site: Site) => Promise<Value>,
): Promise<Value> {
  return inScratch(async (folder) => {
    const [cwd, home] = [join(folder, 'project'), join(folder, 'home')];
    const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, WAYMARK_API_KEY: 'dummy' };
    mkdirSync(home);
    createRepository(cwd, { 'README.md': '# A project\n', ...files }, env);

    const replies = [...calls.map((call) => ({ calls: [call] })), 'Done.'];
    const server = await scriptedServer(async (_, index) => {
      if (thinking) await setTimeout(thinking);
      return replies[index % replies.length];
    });
    const command = [join(ROOT, 'bin', 'waymark.cjs'), 'run', 'What is in this project?'];
    const args = [...command, '--model', model, '--base-url', server.url, ...flags];
    const launch = (words: string[]): Launch => {
      const at = performance.now();
      const child = spawn(process.execPath, words, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
      const ending = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
      const done = ending.then(([[code], stdout, stderr]) => {
        if (code === 0 && server.refusals.length === 0) return server.requests.splice(0);
        throw new Error([`It exited with ${code}.`, ...server.refusals, stdout, stderr].join('\n'));
      });
      return { pid: child.pid ?? 0, at, done };
    };

    const timeGitStatus = (): number => {
      const at = performance.now();
      execFileSync('git', ['status', '--porcelain'], { cwd, env });
      return performance.now() - at;
    };

    try {
      await launch(args).done;
      return await work({
        waymark: () => launch(args),
        bareNode: () => launch(['-e', '0']),
        timeGitStatus,
      });
    } finally {
      await server.close();
    }
  });
}

/** Milliseconds from the spawn of `node -e 0` to its exit. */
export async function timeBareNode(site: Site): Promise<number> {
  const { at, done } = site.bareNode();
  await done;
  return performance.now() - at;
}

function createRepository(cwd: string, files: Record<string, string>, env: NodeJS.ProcessEnv) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  const commit =
    '-c gc.auto=0 -c user.name=bench -c user.email=bench@example.invalid commit -qm start';
  for (const words of ['init -q', 'add .', commit]) {
    execFileSync('git', words.split(' '), { cwd, env, stdio: 'pipe' });
  }
}
