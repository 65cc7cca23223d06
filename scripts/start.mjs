/**
 * `npm start`: installs and builds, then runs the command with the given arguments, or the example
 * with none. It runs on any Node from 20.
 */

import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { delimiter, join, sep } from 'node:path';
import { NODE, ROOT } from './setup.mjs';

/** What npm tells a script about this package. The user's own commands must not inherit it. */
function isOfThisScript(name, value) {
  if (/^(npm_(package_|lifecycle_|command$|config_loglevel$)|INIT_CWD$|NODE$)/.test(name))
    return true;
  // After `npm --prefix`, even global installs would go into the checkout.
  return name.startsWith('npm_config_') && `${value}${sep}`.startsWith(ROOT);
}

/** npm puts each `node_modules/.bin` from here upwards in front, and ends them with node-gyp's. */
function usersPath(path) {
  const folders = path.split(delimiter);
  const last = folders.findIndex((folder) => folder.endsWith('node-gyp-bin'));
  return folders.slice(last + 1).join(delimiter);
}

function usersEnvironment() {
  const entries = Object.entries(process.env)
    .filter(([name, value]) => !isOfThisScript(name, value))
    .map(([name, value]) => [name, /^path$/i.test(name) ? usersPath(value) : value]);
  return Object.fromEntries(entries);
}

/** Some shells that npm runs a script in die of a signal without passing it on. */
function whenOrphaned(act) {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    act();
  }, 200);
}

const args = process.argv.slice(2);
const program = args.length > 0 ? 'bin/waymark.cjs' : 'scripts/demo.ts';
const cwd = process.env.INIT_CWD ?? process.cwd();
const child = spawn(NODE, [join(ROOT, program), ...args], {
  cwd,
  env: { ...usersEnvironment(), PWD: cwd },
  stdio: 'inherit',
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  // On Windows the console tells the child itself, and `kill` would end it without a chance to save.
  process.on(signal, () => process.platform === 'win32' || child.kill(signal));
}
whenOrphaned(() => child.kill('SIGTERM'));
child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
