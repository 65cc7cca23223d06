import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ROOT } from './needs.ts';
import { scratch, writeFiles } from './scratch.ts';
import { scriptedServer } from './scripted-server/index.ts';

export const COMMAND = join(ROOT, 'bin', 'waymark.cjs');

export const MODELS = {
  chat: 'compatible/scripted',
  messages: 'anthropic/claude-sonnet-4-5',
  responses: 'openai/gpt-5',
  gemini: 'google/gemini-2.5-flash',
};

/** A reply with one call. */
export const call = (name, input) => ({ calls: [{ name, arguments: input }] });
export const bash = (command, more) => call('bash', { command, ...more });
export const write = (path, content) => call('write', { path, content });

/**
 * A workspace, a fresh home and a scripted model, for driving the built command as a user would.
 * When the test ends, the server must have refused nothing.
 */
export async function world({ files = {}, script = [], model = MODELS.chat, env = {} } = {}) {
  const base = scratch();
  const [folder, home] = [join(base, 'work'), join(base, 'home')];
  mkdirSync(folder);
  mkdirSync(home);
  writeFiles(folder, files);

  const server = await scriptedServer(script);
  onTestFinished(async () => {
    await server.close();
    expect(server.refusals).toEqual([]);
  });

  const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
  const environment = { PATH, HOME: home, WAYMARK_API_KEY: 'dummy', ...env };
  const modelFlags = ['--model', model, '--base-url', server.url];
  const start = (args, options) =>
    startWaymark(args, { cwd: folder, ...options, env: { ...environment, ...options?.env } });

  return {
    base,
    folder,
    home,
    server,
    requests: server.requests,
    env: environment,
    modelFlags,
    /** `{ child, done }`, for a test that interrupts it. */
    start,
    /** Any command line. Gives `{ code, stdout, stderr, lines, result }`. */
    waymark: (...args) => start(args).done,
    /** `waymark run` against the scripted model, with `--json`. */
    run: (...args) => start(['run', ...args, ...modelFlags, '--json']).done,
    resume: (...args) => start(['resume', 'last', ...args, '--json']).done,
    read: (path) => readFileSync(join(folder, path), 'utf8'),
    has: (path) => existsSync(join(folder, path)),
    put: (more) => writeFiles(folder, more),
  };
}

function startWaymark(args, { cwd, env, input, stdin = input === undefined ? 'ignore' : 'pipe' }) {
  const child = spawn(process.execPath, [COMMAND, ...args], {
    cwd,
    env,
    stdio: [stdin, 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  if (input !== undefined) child.stdin.on('error', () => undefined).end(input);

  const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const exit = new Promise((resolve) => child.on('exit', resolve));
  const done = Promise.all([exit, text(child.stdout), text(child.stderr)]).then(
    ([code, stdout, stderr]) => {
      const lines = args.includes('--json')
        ? stdout
            .split('\n')
            .filter(Boolean)
            .map((line) => JSON.parse(line))
        : [];
      return { code, stdout, stderr, lines, result: lines.at(-1) };
    },
  );
  return { child, done };
}
