/** Takes a command line apart into the simple commands that it would run. */

import {
  type Assignment,
  type Command,
  forEachChild,
  type ParsedScript,
  type Pipeline,
  parse,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import { singleQuoted } from '../../machinery/shell-word.ts';
import { programOf } from './arguments.ts';
import { filesOf, inputOf } from './redirections.ts';
import { folderAt, ShellState, type Start } from './shell-state.ts';
import { UNKNOWN } from './wildcards.ts';
import { evaluatesValue, fieldsOf, isGlob, splitFields, valueOf } from './words.ts';
import { innerOf, interpretsInput, TRANSPARENT } from './wrappers.ts';

export interface Part {
  /** The program and its arguments, without quotes. Empty for a bare assignment or redirection. */
  readonly words: readonly string[];
  /** `NAME=value`, for each variable that it sets. */
  readonly assigns: readonly string[];
  /** The files of its redirections. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** Its folder, which may be `UNKNOWN`. */
  readonly cwd: string;
  /** The texts that an allow rule may match to cover it. */
  readonly spellings: readonly string[];
  /** It runs other parts. */
  readonly wraps?: boolean;
  /** It runs code that comes from another command. */
  readonly runsInput?: boolean;
}

export interface Script {
  readonly parts: readonly Part[];
  /** The words that the shell would expand to names of files. */
  readonly globs: ReadonlySet<string>;
  /** Why it could not be read in full. */
  readonly problem?: string;
}

const DEEPEST = 16;
const MOST_PARTS = 2000;
/** Stands in for `UNKNOWN` in a text that is parsed again. */
const PLACEHOLDER = '${__unknown__}';

export function readScript(line: string, start: Start): Script {
  const reader = new Reader(new ShellState(line, start));
  try {
    reader.read(line);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reader.problem = 'it is too long or too deeply nested';
  }
  return { parts: reader.parts, globs: reader.globs, problem: reader.problem };
}

class Reader {
  readonly parts: Part[] = [];
  readonly globs = new Set<string>();
  problem?: string;
  readonly #shell: ShellState;
  #depth = 0;
  /** What arrives on standard input. */
  #input?: string;
  /** The variables that a wrapper has set for the script being read. */
  #inherited: readonly string[] = [];

  constructor(shell: ShellState) {
    this.#shell = shell;
  }

  read(source: string): void {
    const script = parse(source.replaceAll(UNKNOWN, () => PLACEHOLDER));
    this.problem ??= script.errors?.[0]?.message;
    for (const { command, background } of script.commands) {
      if (background) this.#apart(() => this.#visit(command));
      else this.#visit(command);
      const first = command.type === 'AndOr' ? command.commands[0] : command;
      if (first?.type === 'Command' && !background && this.#depth === 0) this.#learn(first);
    }
  }

  readonly #visit = (node: SyntaxNode): void => {
    if (evaluatesValue(node)) this.#add(['let'], [], []);
    switch (node.type) {
      case 'Command':
        return this.#command(node);
      case 'Pipeline':
        return this.#pipeline(node);
      case 'Redirected':
        return this.#redirected(node.command, node.redirects);
      case 'Script':
        return this.#substitution(node);
      case 'Subshell':
      case 'Function':
      case 'Coproc':
        return this.#apart(() => forEachChild(node, this.#visit));
      case 'For':
        this.#shell.forget(node.name.value);
        // A loop over PATH or the like changes what the commands in it do.
        if (/^[A-Z_]+$/.test(node.name.value)) this.#add([], [`${node.name.value}=${UNKNOWN}`], []);
        return forEachChild(node, this.#visit);
      default:
        return forEachChild(node, this.#visit);
    }
  };

  #substitution(script: ParsedScript): void {
    this.problem ??= script.errors?.[0]?.message;
    if (++this.#depth > DEEPEST) throw new RangeError();
    this.#apart(() => forEachChild(script, this.#visit));
    this.#depth--;
  }

  /** A change of folder ends with its subshell. */
  #apart(visit: () => void): void {
    const [cwd, input, inherited] = [this.#shell.cwd, this.#input, this.#inherited];
    visit();
    [this.#shell.cwd, this.#input, this.#inherited] = [cwd, input, inherited];
  }

  #pipeline({ commands }: Pipeline): void {
    if (commands.length === 1) return commands.forEach(this.#visit);
    let input = this.#input;
    for (const command of commands) {
      this.#apart(() => {
        this.#input = input;
        this.#visit(command);
      });
      input = command.type === 'Command' ? echoed(this.parts.at(-1)) : UNKNOWN;
    }
  }

  #redirected(command: SyntaxNode, redirects: readonly Redirection[]): void {
    redirects.forEach(this.#visit);
    this.#add([], [], redirects);
    const outer = this.#input;
    this.#input = inputOf(redirects, this.#shell.lookup) ?? this.#input;
    this.#visit(command);
    this.#input = outer;
  }

  #command(node: Command): void {
    forEachChild(node, this.#visit);
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
      if (word.type === 'Assignment') return [this.#assignment(word)];
      const fields = splitFields(word, fieldsOf(word, this.#shell.lookup));
      if (isGlob(word)) for (const field of fields) this.globs.add(field);
      return fields;
    });
    const assigns = node.prefix.flatMap((one) =>
      one.type === 'Assignment' ? [this.#assignment(one)] : [],
    );
    this.#add(words, assigns, node.redirects);
  }

  #assignment({ name, value, append }: Assignment): string {
    const text = value.type === 'Word' && !append ? valueOf(value, this.#shell.lookup) : UNKNOWN;
    this.#shell.forget(name);
    return `${name}=${text}`;
  }

  /** Takes the values of the variables from a command that is sure to run. */
  #learn({ name, prefix, args }: Command): void {
    if (name && name.value !== 'export') return;
    for (const one of name ? args : prefix) {
      if (one.type !== 'Assignment' || one.value.type !== 'Word' || one.index || one.append)
        continue;
      this.#shell.learn(one.name, valueOf(one.value, this.#shell.lookup));
    }
  }

  #add(words: string[], own: string[], redirects: readonly Redirection[]): void {
    const { inputs, outputs, globs } = filesOf(redirects, this.#shell.lookup);
    for (const glob of globs) this.globs.add(glob);
    const assigns = [...this.#inherited, ...own];
    const part = { words, assigns, inputs, outputs, cwd: this.#shell.cwd, spellings: [] };
    this.#unwrap(part, inputOf(redirects, this.#shell.lookup) ?? this.#input, true);
    this.#shell.follow(words, this.parts.length === 1);
  }

  /** `direct` is false where a wrapper such as `sudo` makes the command more than it says. */
  #unwrap(part: Part, input: string | undefined, direct: boolean): void {
    if (this.#depth > DEEPEST || this.parts.length > MOST_PARTS) throw new RangeError();
    const { words, assigns } = part;
    const inners = innerOf(words, input);
    const spelling = [...assigns, ...words].map(quoted).join(' ');
    const spellings = direct ? [...part.spellings, spelling] : part.spellings;
    const runsInput =
      (input === UNKNOWN && interpretsInput(words)) ||
      inners.some((inner) => 'script' in inner && inner.script.trim() === UNKNOWN);
    this.parts.push({ ...part, spellings, runsInput, wraps: inners.length > 0 });

    const program = programOf(words[0]);
    const finds = program === 'find' || program === 'xargs';
    this.#depth++;
    for (const inner of inners) {
      if ('script' in inner) {
        this.#readWithin(inner.script, part, program === 'eval');
        continue;
      }
      const next = {
        words: inner.words,
        assigns: [...assigns, ...(inner.assigns ?? [])],
        inputs: [],
        outputs: [],
        cwd: inner.cwd ? folderAt(part.cwd, inner.cwd) : part.cwd,
        spellings: finds ? [] : spellings,
      };
      this.#unwrap(next, input, finds || (direct && TRANSPARENT.has(program)));
    }
    this.#depth--;
  }

  #readWithin(source: string, { cwd, assigns }: Part, inThisShell: boolean): void {
    let reached = cwd;
    this.#apart(() => {
      [this.#shell.cwd, this.#inherited] = [cwd, assigns];
      if (this.#input !== undefined) this.#input = UNKNOWN;
      this.read(source);
      reached = this.#shell.cwd;
    });
    if (inThisShell) this.#shell.cwd = reached;
  }
}

/** What a part prints, where it is a plain `echo`. */
function echoed(part: Part | undefined): string {
  const [program, ...rest] = part?.words ?? [];
  const text = rest.join(' ');
  return program === 'echo' && !/^-|\\/.test(text) ? text : UNKNOWN;
}

function quoted(word: string): string {
  return /^[^\s'"]+$/.test(word) ? word : singleQuoted(word);
}
