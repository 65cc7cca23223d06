/** Reads command hooks as Claude Code's settings hold them, and finds the scripts that they run. */

import { basename, resolve } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import { isObject, type Json, type JsonObject } from '../core/json.ts';
import { statOf } from './disk.ts';
import { readUserText } from './encoding.ts';

export interface HookEntry {
  readonly event: string;
  readonly matcher: string;
  /** `type`, `command`, `timeout` and whatever else was written. */
  readonly handler: JsonObject;
}

export interface HookFile {
  readonly entries: readonly HookEntry[];
  readonly disablesAll?: boolean;
}

const SHAPE = '{"Event": [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]}';

/** `name` is how complaints refer to the file. */
export function readHookFile(path: string, name: string): HookFile {
  const misshapen = (where: string): never => {
    throw new InputError(`${name}: ${where} is not as expected. "hooks" must look like ${SHAPE}.`);
  };
  const objectsIn = (list: Json | undefined, where: string): JsonObject[] =>
    Array.isArray(list) && list.every(isObject) ? list : misshapen(where);

  const { hooks: given = {}, disableAllHooks } = settingsIn(path, name);
  // A pack's manifest may hold a whole file of hooks under that key.
  const hooks = isObject(given) ? (given.hooks ?? given) : given;
  const entries = Object.entries(isObject(hooks) ? hooks : misshapen('"hooks"')).flatMap(
    ([event, groups]) =>
      objectsIn(groups, `hooks.${event}`).flatMap((group, index) => {
        const where = `hooks.${event}[${index}]`;
        const written = group.matcher ?? '';
        const matcher = typeof written === 'string' ? written : misshapen(`${where}.matcher`);
        return objectsIn(group.hooks, `${where}.hooks`).map((handler) => ({
          event,
          matcher: matcher.trim(),
          handler,
        }));
      }),
  );
  return {
    entries,
    disablesAll: typeof disableAllHooks === 'boolean' ? disableAllHooks : undefined,
  };
}

function settingsIn(path: string, name: string): JsonObject {
  try {
    const settings: unknown = JSON.parse(readUserText(path));
    if (isObject(settings)) return settings;
    throw new Error('It holds no JSON object');
  } catch (error) {
    throw new InputError(`The hooks in ${name} can't be read: ${messageOf(error)}. Mend the file.`);
  }
}

/** Words that stand before the script that they run. */
const LAUNCHER =
  /^(\w+=.*|-.*|[\d.]+[smh]?|[.!{]|if|then|else|do|source|exec|env|timeout|nohup|run|(ba|da|z)?sh|pwsh|python[\d.]*|uv|poetry|node|npx|tsx|bun|deno|ruby|perl|php|go)$/;

const ROOT_FROM_GIT = /\$\(git rev-parse --show-toplevel\)/g;

const MANIFESTS = new Map([
  ['npm', 'package.json'],
  ['pnpm', 'package.json'],
  ['yarn', 'package.json'],
  ['make', 'Makefile'],
  ['just', 'justfile'],
]);

export interface HookCode {
  /** Absolute paths, which may not exist. */
  readonly scripts: readonly string[];
  /** Files such as package.json, from which a program takes what it runs. */
  readonly manifests: readonly string[];
}

/** Goes by the command's words, and so misses what a script loads in its turn. */
export function codeRunBy(
  command: string,
  cwd: string,
  variables: Readonly<Record<string, string | undefined>>,
): HookCode {
  const expand = (word: string): string =>
    word
      .replace(/["']|\\(?= )/g, '')
      .replace(/^~(?=\/)/, '$HOME')
      .replace(/\$\{(\w+)(?::?-[^}]*)?\}|\$(\w+)/g, (whole, braced?: string, bare?: string) => {
        return variables[braced ?? bare ?? ''] ?? whole;
      });

  const scripts: string[] = [];
  const manifests: string[] = [];
  let folder = cwd;
  const commands = commandsIn(command.replace(ROOT_FROM_GIT, '${CLAUDE_PROJECT_DIR}'));
  for (const written of commands) {
    const words = written.map(expand);
    const start = words.findIndex((word) => !isLauncher(word));
    const [program = '', argument = ''] = start === -1 ? [] : words.slice(start);
    const manifest = MANIFESTS.get(program);
    // The shell looks for a bare name on the PATH, and an interpreter in the folder.
    const isPath = program.includes('/') || (start > 0 && program.includes('.'));

    if (/sh -\w*c$/.test(words.slice(0, start).join(' ')))
      commands.push(...commandsIn(written[start]?.replace(/^(["'])(.*)\1$/s, '$2') ?? ''));
    else if (program === 'cd') folder = resolve(folder, argument);
    else if (manifest) manifests.push(resolve(folder, manifest));
    else if (isPath && !/[<>$]/.test(program)) scripts.push(resolve(folder, program));
  }
  return { scripts: scripts.filter((path) => !statOf(path)?.isDirectory()), manifests };
}

/** The words of each simple command, with their quotes. */
function commandsIn(line: string): string[][] {
  const commands = line.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^;&|()`\n])+/gs) ?? [];
  return commands.map((one) => [...(one.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\S)+/gs) ?? [])]);
}

function isLauncher(word: string): boolean {
  return LAUNCHER.test(/^(\/usr)?\/bin\//.test(word) ? basename(word) : word);
}
