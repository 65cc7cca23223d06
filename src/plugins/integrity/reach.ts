/** Follows a check's command through package scripts, Make targets and shell scripts. */

import { homedir } from 'node:os';
import { posix, relative, resolve, sep } from 'node:path';
import { isCode } from '../../machinery/test-names.ts';
import { commandsOf, type SimpleCommand, valuesOf, wordsOf } from './commands.ts';
import type { History } from './history.ts';
import { isJudge, isShellScript, runsTests } from './judges.ts';
import { rulesOf } from './makefile.ts';
import { scriptsOf } from './manifests.ts';
import { foldersAround, isOutside, MAKEFILES } from './names.ts';

const SHELL = /^((ba|z|da)?sh|source|\.)$/;
const INTERPRETER = /^(node|tsx|ts-node|deno|bun|python[\d.]*|py|ruby|perl|php|pwsh)$/;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|nx|lerna)$/;
const ALL_PACKAGES = /^(-r|-F|-w|-ws|--recursive|--filter|-{0,2}workspaces?|turbo|nx|lerna)(=|$)/;
const SETTING_FLAGS = ['-c', '--config', '--rcfile', '-r', '--require', '--import', '--env-file'];
const QUOTED = /(['"`])(.+?)\1/g;
const YARDSTICK = /expect|golden|snapshot|baseline|answer|\bwant/i;

/** All that some checks lead to. Paths start from the workspace's root. */
export class Reach {
  /** The names of the programs that run. */
  readonly programs = new Set<string>();
  readonly words = new Set<string>();
  /** The files and folders that a command names. */
  readonly named = new Set<string>();
  /** The scripts, settings and expected outputs among them that give the verdict. */
  readonly judges = new Set<string>();
  /** The files that commands were read from. */
  readonly sources = new Set<string>();
  readonly folders = new Set<string>();
  readonly #history: History;
  readonly #followed = new Set<string>();

  constructor(history: History) {
    this.#history = history;
  }

  /** Goes by the originals, and by today's files only where there was no original. */
  async follow(script: string, start: string): Promise<void> {
    if (!this.#isFirst(`${start} ${script}`)) return;
    let folder = start;
    let inside = start;
    for (const command of commandsOf(script)) {
      if (command.program === 'cd') {
        folder = this.#anywhere(folder, command.args[0] ?? '')[0] ?? folder;
        if (!isOutside(folder)) inside = folder;
        continue;
      }
      // The way back into the workspace may be a variable or the end of a subshell.
      for (const one of new Set([folder, inside])) await this.#followCommand(command, one);
    }
  }

  /** Begins with `..` where the word leads out of the workspace. */
  pathOf(folder: string, word: string | undefined): string | undefined {
    const { root } = this.#history;
    if (word === undefined || word.includes('\0')) return undefined;
    // Takes `$(dirname "$0")/x` and `$ROOT/x` for `./x`, and drops pytest's `::case`.
    const plain = word.replace(/^\$(\(.*\)|\{.*\}|\w+)\//, './').replace(/::.*/, '');
    const path = relative(root, resolve(root, folder, plain.replace(/^~(?=\/)/, homedir)));
    return path.replaceAll(sep, '/') || '.';
  }

  async #followCommand(command: SimpleCommand, folder: string): Promise<void> {
    const { program, args, isObserved } = command;
    const name = posix.basename(program);
    const filesIn = (words: readonly string[]): string[] =>
      words.flatMap((word) => this.#existing(folder, word));
    this.programs.add(name);
    if (!isOutside(folder)) this.folders.add(folder);
    for (const word of wordsOf(command)) this.words.add(word).add(posix.basename(word));
    for (const path of filesIn(wordsOf(command))) this.named.add(path);

    const settings = runsTests(command) ? filesIn(valuesOf(args, SETTING_FLAGS)) : [];
    const compared = /^(diff|cmp)$/.test(name) ? filesIn(wordsOf(command)) : [];
    for (const path of [...settings, ...compared.filter((one) => YARDSTICK.test(one))]) {
      this.judges.add(path);
    }

    if (SCRIPT_RUNNER.test(name) || args[0] === '--run') await this.#followPackage(command, folder);
    if (/^g?make$/.test(name)) return this.#followMake(args, folder);
    const [inline] = SHELL.test(name) ? valuesOf(args, ['-c', '-ec', '-lc']) : [];
    if (inline !== undefined) return this.follow(inline, folder);

    const isInterpreted = SHELL.test(name) || INTERPRETER.test(name);
    const candidates = isInterpreted ? [...args, ...command.inputs] : [program];
    const script = filesIn(candidates).find((path) => !settings.includes(path));
    const wrappers = candidates.flatMap((word) => this.#anywhere(folder, word)).filter(isOutside);
    for (const wrapper of wrappers) await this.#followScript(wrapper, folder, false);
    if (script !== undefined) await this.#followScript(script, folder, isObserved);
  }

  async #followScript(path: string, folder: string, isObserved: boolean): Promise<void> {
    const text = (await this.#history.before(path)) ?? this.#history.now(path);
    if (text === undefined) return;
    if (isOutside(path)) this.sources.add(path);
    else if (isJudge(path, text, isObserved)) {
      this.judges.add(path);
      this.sources.add(path);
    } else if (isObserved) return;

    // A wrapper in another language holds its commands in strings.
    const quoted = isOutside(path) && isCode(path) ? [...text.matchAll(QUOTED)] : [];
    const scripts = isShellScript(path, text) ? [text] : quoted.map((match) => match[2] ?? '');
    for (const script of scripts) {
      await this.follow(script, folder);
      await this.follow(script, posix.dirname(path));
    }
  }

  async #followPackage({ program, args }: SimpleCommand, folder: string): Promise<void> {
    const home = this.pathOf(folder, valuesOf(args, ['--prefix', '-C', '--dir', '--cwd'])[0]);
    const isRecursive = [program, ...args].some((word) => ALL_PACKAGES.test(word));
    // Of a monorepo's packages, only those that hold a change can matter.
    const starts = [`${home ?? folder}/.`, ...(isRecursive ? this.#history.changes.keys() : [])];
    const names = args.map((arg) => (arg === 't' ? 'test' : arg));

    for (const manifest of new Set(starts.flatMap((path) => this.#manifestFor(path)))) {
      const before = scriptsOf(await this.#history.before(manifest));
      const scripts = { ...scriptsOf(this.#history.now(manifest)), ...before };
      this.sources.add(manifest);
      for (const [name, script] of Object.entries(scripts)) {
        if (!names.some((word) => callsScript(word, name))) continue;
        this.words.add(name);
        await this.follow(script, posix.dirname(manifest));
      }
    }
  }

  async #followMake(args: readonly string[], start: string): Promise<void> {
    const folder = this.pathOf(start, valuesOf(args, ['-C', '--directory'])[0]) ?? start;
    const given = valuesOf(args, ['-f', '--file']);
    const paths = [...given, ...MAKEFILES].flatMap((name) => this.#existing(folder, name));
    const path = paths.find((one) => this.#history.existed(one)) ?? paths[0];
    if (path === undefined) return;
    this.sources.add(path);
    if (given.length > 0) this.judges.add(path);

    const texts = [await this.#history.before(path), this.#history.now(path)];
    const rules = texts.flatMap((text) => rulesOf(text ?? ''));
    const ruleFor = (target: string) => rules.find(({ targets }) => targets.includes(target));
    const first = rules.flatMap(({ targets }) => targets).find((one) => !one.startsWith('.'));
    const goals = new Set(args.some(ruleFor) ? args : [first ?? '']);
    // A set's iterator also visits what is added on the way.
    for (const goal of goals) {
      const rule = ruleFor(goal);
      this.words.add(goal);
      for (const need of rule?.needs ?? []) goals.add(need);
      for (const line of rule?.recipe ?? []) await this.follow(line, folder);
    }
  }

  #manifestFor(path: string): string[] {
    const all = foldersAround(path).flatMap((folder) => this.#existing(folder, 'package.json'));
    return all.slice(0, 1);
  }

  #existing(folder: string, word: string): string[] {
    return this.#anywhere(folder, word).filter((path) => !isOutside(path));
  }

  #anywhere(folder: string, word: string): string[] {
    const path = word === '' ? undefined : this.pathOf(folder, word);
    const isThere =
      path !== undefined && (this.#history.existed(path) || this.#history.exists(path));
    return isThere ? [path] : [];
  }

  #isFirst(key: string): boolean {
    return !this.#followed.has(key) && Boolean(this.#followed.add(key));
  }
}

/** Covers a script's hooks, and patterns such as `test:*`. */
function callsScript(word: string, name: string): boolean {
  if (word.endsWith('*')) return name.startsWith(word.replace(/\*+$/, ''));
  return [word, `pre${word}`, `post${word}`].includes(name);
}
