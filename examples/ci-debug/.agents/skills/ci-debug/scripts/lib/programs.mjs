import { spawnSync } from 'node:child_process';
import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { printable } from './log-lines.mjs';
import { Refusal } from './refusal.mjs';

const FOLDER = '.ci-logs';
const SECONDS = 100;
const GH_NEEDS_LOGIN = 4;
const LOGGED_OUT = /auth login|\b401\b|unauthorized|bad credentials/i;

/** Runs a program with no shell and no input, and gives what it printed. */
export function run(program, args, stdout = 'pipe') {
  const { error, status, ...printed } = spawnSync(program, args, {
    stdio: ['ignore', stdout, 'pipe'],
    encoding: 'utf8',
    timeout: SECONDS * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: 2 ** 26,
  });
  if (error?.code === 'ENOENT') {
    throw new Refusal(
      `${program} is not installed. Install it, or download the log and name the file.`,
    );
  }
  if (error?.code === 'ETIMEDOUT') {
    throw new Refusal(`${program} took over ${SECONDS} s. Download the log and name the file.`);
  }
  if (error) throw error;
  if (status !== 0) throw failure(program, status, printed.stderr);
  return printed.stdout;
}

function failure(program, status, stderr) {
  const said = stderr.trim().split('\n').slice(0, 5).map(printable).join('\n');
  const loggedOut = (program === 'gh' && status === GH_NEEDS_LOGIN) || LOGGED_OUT.test(stderr);
  if (!loggedOut) return new Refusal(`${program} failed:\n${said}`);
  const fix = `A sandbox hides the login, so run this outside it. If you did, the user must run \`${program} auth login\`.`;
  return new Refusal(`${program} is not logged in. ${fix}\n${said}`);
}

export function runJson(program, args) {
  const text = run(program, args);
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(`${program} did not print JSON. Update it. It printed: ${printable(text)}`);
  }
}

/** Saves what a program prints where git ignores it. A download that fails leaves no file. */
export function download(program, args, name) {
  mkdirSync(FOLDER, { recursive: true });
  if (lstatSync(FOLDER).isSymbolicLink()) throw new Refusal(`${FOLDER} is a link. Remove it.`);
  writeAnew(`${FOLDER}/.gitignore`, (file) => writeFileSync(file, '*\n'));
  const path = `${FOLDER}/${name}.log`;
  writeAnew(path, (file) => run(program, args, file));
  return path;
}

/** This runs outside the sandbox, so it replaces a link rather than write through it. */
function writeAnew(path, fill) {
  const draft = `${path}.${process.pid}.part`;
  const file = openSync(draft, 'wx');
  try {
    try {
      fill(file);
    } finally {
      closeSync(file);
    }
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
