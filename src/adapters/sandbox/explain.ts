/** What the reader of a command's output is told about the sandbox. */

import { isWithin, statOf, textOf } from '../../machinery/disk.ts';
import { type Address, isLoopback, nameOf } from '../../machinery/hosts.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import type { Environment, Outcome, Script, ShellOptions } from '../shell/options.ts';
import type { Access } from './access.ts';
import type { Gate } from './gate.ts';

const READ_ONLY = /read-only file ?system|EROFS/i;
const BUSY = /resource busy|EBUSY/i;
const GIT_CONFIG = /could not write config file/;
const NOT_PERMITTED = /operation not permitted|EPERM/i;
const UNREADABLE = /permission denied|not permitted|no such file|EACCES|ENOENT/i;
const NO_ROUTE =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|could not (resolve|translate) host/i;
const NO_CONNECTION =
  /refused|(n[o']t|failed to|unable to) connect|connection.{0,200} failed|connect ENOENT|dial unix/i;
const SOCKET_PATH = /\/[\w./@-]+/g;

export interface Scene extends Outcome, Script {
  readonly refused: readonly Address[];
  readonly access: Access;
  readonly gate: Gate;
}

export function explainBlocks(scene: Scene): string[] {
  return [hosts, services, writing, foreignWorkspace, reading].flatMap((one) => one(scene) ?? []);
}

/** The model can ask for a command, but not for a check. */
function waysOut({ isCheck }: Scene, asking: string, allowing: string): string {
  return isCheck
    ? `Only the user can allow it for a check, with ${allowing}.`
    : `Ask with bash's ${asking}. The user can allow it with ${allowing}.`;
}

/** Only of a variable that the script uses, or that a failure names. */
export function explainWithheld(
  script: string,
  { exitCode, output }: Outcome,
  { env, secrets }: ShellOptions,
  given: Environment,
): string {
  const words = new Set(`${script} ${exitCode === 0 ? '' : output}`.match(/\w+/g));
  const names = Object.keys(env).filter(
    (name) => words.has(name) && given[name] === undefined && secrets.isSecret(name),
  );
  if (names.length === 0) return '';
  return `[Withheld as secret: ${names.join(', ')}. The user can grant that in boundaries.env.]\n`;
}

function hosts(scene: Scene): string | undefined {
  const names = scene.refused.filter(({ host }) => !isLoopback(host)).map(nameOf);
  if (names.length > 0) return blocked(scene, [...new Set(names)], '--network', 'network');
  if (scene.exitCode === 0 || !NO_ROUTE.test(scene.output)) return undefined;
  const asking = '`network`, or `unsandboxed` if the program takes no proxy';
  const ways = waysOut(scene, asking, '--network HOST or boundaries.network');
  return `only allowed hosts can be reached, and only through $HTTPS_PROXY. ${ways}`;
}

function services(scene: Scene): string | undefined {
  const refused = scene.refused.filter(({ host }) => isLoopback(host)).map(nameOf);
  const names = [...new Set([...refused, ...missedServices(scene)])];
  return names.length > 0 ? blocked(scene, names, '--service', 'services') : undefined;
}

/** The gate never hears of these, so they are told by a complaint that names what exists outside. */
function missedServices({ script, output, exitCode, cwd, gate }: Scene): string[] {
  const isSilentFailure = exitCode !== 0 && output.trim() === '';
  if (!NO_CONNECTION.test(output) && !isSilentFailure) return [];
  const text = `${script}\n${output}`;
  const open = gate.sockets().map((path) => resolvePath(cwd, path));
  const sockets = [...new Set(text.match(SOCKET_PATH))]
    .filter((path) => statOf(path)?.isSocket())
    .filter((path) => !open.some((folder) => isWithin(folder, resolvePath(cwd, path))));
  if (sockets.length > 0) return sockets;

  const numbers = new Set(text.match(/(?<=:|port[ =]|-p ?)\d{2,5}\b/gi)?.map(Number));
  return (numbers.size > 0 ? listeningPorts() : [])
    .filter((port) => numbers.has(port) && gate.rulesFor({ host: 'localhost', port }).length === 0)
    .map((port) => `localhost:${port}`);
}

function blocked(scene: Scene, names: readonly string[], flag: string, key: string): string {
  const ways = waysOut(scene, '`network`', `${flag} ${names[0]} or boundaries.${key}`);
  return `blocked ${names.join(', ')}. ${ways}`;
}

/** The machine's own TCP ports, as in proc_net(5). */
function listeningPorts(): number[] {
  const table = textOf('/proc/net/tcp') + textOf('/proc/net/tcp6');
  const rows = [...table.matchAll(/:([\dA-F]{4}) [\dA-F]+:0000 0A /g)];
  return [...new Set(rows.map(([, port = '']) => Number.parseInt(port, 16)))];
}

function writing(scene: Scene): string | undefined {
  const { output, cwd, access } = scene;
  const isRefusal = (line: string): boolean =>
    READ_ONLY.test(line) ||
    GIT_CONFIG.test(line) ||
    (process.platform === 'darwin' && NOT_PERMITTED.test(line));
  const lines = output.split('\n').filter((line) => isRefusal(line) || BUSY.test(line));
  if (lines.length === 0) return undefined;
  const held = access.readOnly
    .map((path) => displayPath(cwd, path))
    .find((path) =>
      lines.some((line) => line.includes(path) || line.includes(`'${path.split('/')[0]}'`)),
    );
  if (held && /\.git\/(.+\/)?config$/.test(held)) {
    const ways = waysOut(scene, '`unsandboxed`', '--no-sandbox');
    return `${held} is read-only, so git can't note a branch's settings. The rest may have worked: see \`git status\`. A branch made with --no-track needs none. ${ways}`;
  }
  if (held) return `${held} is protected: commands can't change, move or remove it.`;
  if (!lines.some(isRefusal)) return undefined;
  const ways = waysOut(scene, '`unsandboxed`', 'the folder in boundaries.write');
  return `commands can write only to the workspace and $TMPDIR, and not to protected files. ${ways}`;
}

function foreignWorkspace(scene: Scene): string | undefined {
  if (process.getuid?.() !== 0 || !/permission denied|EACCES/i.test(scene.output)) return undefined;
  if (!statOf(scene.access.layout.workspace)?.uid) return undefined;
  const ways = waysOut(scene, '`unsandboxed`', '--no-sandbox, or by running Waymark as the owner');
  return `the workspace belongs to another user, and root has no special rights in here. ${ways}`;
}

function reading({ script, output, exitCode, cwd, access }: Scene): string | undefined {
  const { home, userHome, outputs } = access.layout;
  const failed = exitCode !== 0 && UNREADABLE.test(output);
  const text = `${script}\n${failed ? output : ''}`
    .replace(/~(?=\/)|\$HOME\b|\$\{HOME\}/g, () => userHome)
    .replaceAll(outputs, '');
  const isNamed = (path: string): boolean =>
    text.includes(path) || (failed && text.includes(displayPath(cwd, path)));
  const hidden = [...access.credentials, ...access.hidden, ...(failed ? [home] : [])].find(isNamed);
  return hidden && `${displayPath(cwd, hidden)} is hidden from commands.`;
}
