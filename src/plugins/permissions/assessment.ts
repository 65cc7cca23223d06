/** Sets what each part of a command line does beside the rules that bear on it. */

import { has, programOf, readArguments } from './arguments.ts';
import { addressesOf, type Concern, concernsOf, type Surroundings } from './concerns.ts';
import { DOWNLOADERS, verbsOf } from './downloads.ts';
import { definesAlias, type GitCommand, readGit } from './git.ts';
import { type NamedPath, pathsOf } from './named-paths.ts';
import { isBelow } from './places.ts';
import type { RuleList } from './policy.ts';
import { BEFORE_VERB, OPENS_NO_FILES } from './programs.ts';
import { DEVICES, isReadOnly } from './read-only.ts';
import { type Part, readScript, type Script } from './script.ts';
import { isKnown, UNKNOWN } from './wildcards.ts';

/** The rule that matches a part, or failing that, one that its unknown pieces could be hiding. */
export interface Match {
  readonly rule?: string;
  readonly hidden?: string;
}

export interface Assessed {
  readonly readOnly: boolean;
  /** It names a file that it would change. */
  readonly writes?: boolean;
  /** It may read files that it doesn't name, and that only a sandbox would keep from it. */
  readonly readsUnseen: boolean;
  /** It can run beside an allowed command, even outside the sandbox. */
  readonly inert: boolean;
  readonly concerns: readonly Concern[];
  readonly addresses: readonly string[];
  readonly secret?: { readonly path: string; readonly holds: string };
  readonly deny: Match;
  readonly ask: Match;
  readonly allowed: boolean;
  readonly git?: GitCommand;
}

export interface Assessment {
  readonly parts: readonly Assessed[];
  /** Why the line could not be parsed. */
  readonly problem?: string;
}

const RUNS_DOWNLOAD: Concern = { reason: 'It runs code straight from a download.' };
const INERT = /^(cd|true|echo|head|tail|wc|set)?$/;

export function assess(line: string, around: Surroundings): Assessment {
  const { cwd, userHome, workspace } = around.layout;
  const values = {
    $HOME: userHome,
    $TMPDIR: '/tmp',
    '$(git rev-parse --show-toplevel)': workspace,
  };
  const script = readScript(line, { cwd, values });
  const downloads = script.parts.some(({ words }) => DOWNLOADERS.has(programOf(words[0])));
  const parts = script.parts.map((part) => {
    const assessed = assessPart(part, script, around);
    if (!downloads || !part.runsInput) return assessed;
    return { ...assessed, inert: false, concerns: [...assessed.concerns, RUNS_DOWNLOAD] };
  });
  return { parts, problem: script.problem };
}

/** PowerShell is not parsed. Its text is cut where a command could begin, for the rules to look at. */
export function assessPowerShell(line: string, { rulebook }: Surroundings): Assessment {
  const pieces = line.split(/[;|&\n(){}]/).map((piece) => piece.trim().replaceAll(/\s+/g, ' '));
  const match = (list: RuleList): Match => ({
    rule: firstOf(
      pieces,
      (piece) => list.forCommand('bash', piece.toLowerCase()) ?? list.forCommand('bash', piece),
    ),
  });
  const part = {
    readOnly: false,
    readsUnseen: true,
    inert: false,
    concerns: [],
    addresses: [],
    deny: match(rulebook.deny),
    ask: match(rulebook.ask),
    allowed: false,
  };
  return { parts: [part], problem: 'it is PowerShell' };
}

function assessPart(part: Part, { globs }: Script, around: Surroundings): Assessed {
  const { rulebook, places } = around;
  const paths = pathsOf(part, globs);
  const readOnly = isReadOnly(part, globs);
  const program = programOf(part.words[0]);
  const isPlain =
    part.assigns.length === 0 && part.words.every((word) => isKnown(word) && !globs.has(word));
  const secret = firstOf(paths, ({ use, path }) => {
    const holds = use === 'read' ? places.secretIn(path) : undefined;
    return holds === undefined ? undefined : { path, holds };
  });
  const forms =
    rulebook.deny.mentions('bash') || rulebook.ask.mentions('bash') ? formsOf(part) : [];
  return {
    readOnly,
    writes: paths.some(({ use, path }) => use !== 'read' && !DEVICES.test(path)),
    readsUnseen: readsUnseen(part, paths, around),
    inert: readOnly && (part.wraps || (isPlain && INERT.test(program))),
    concerns: concernsOf(part, paths, around),
    addresses: addressesOf(part, around),
    secret,
    git: program === 'git' ? readGit(part) : undefined,
    deny: matchOf(rulebook.deny, forms, paths, globs),
    ask: matchOf(rulebook.ask, forms, paths, globs),
    allowed: part.spellings.some((text) => rulebook.allow.forCommand('bash', text)),
  };
}

/** The ways to write the same command, since a rule that restricts must catch each. */
function formsOf(part: Part): (readonly string[])[] {
  const [first, ...rest] = part.words;
  if (first === undefined) return [];
  const program = programOf(first);
  if (!isKnown(program) || /[*?]|\[./.test(program)) return [[UNKNOWN], part.words];
  const name = first.replace(/^.*\//, '');
  const forms = [[name, ...rest], [program, ...rest], ...(isKnown(first) ? [part.words] : [])];
  if (program === 'git' && definesAlias(readGit(part))) forms.push([program, UNKNOWN]);
  if (!BEFORE_VERB.has(program)) return forms;

  const [verb = '', ...after] = verbsOf(program, rest);
  const options = after.filter((word) => word.startsWith('-'));
  return [
    ...forms,
    [program, verb, ...after],
    ...options.map((option) => [program, verb, option, ...after.filter((word) => word !== option)]),
  ];
}

function matchOf(
  list: RuleList,
  forms: readonly (readonly string[])[],
  paths: readonly NamedPath[],
  globs: ReadonlySet<string>,
): Match {
  const rule =
    firstOf(forms, (words) => list.forCommand('bash', words.join(' '))) ??
    firstOf(paths, ({ use, path }) => list.forPath(use === 'read' ? 'read' : 'write', path));
  if (rule) return { rule };
  const open = forms.map((words) =>
    words.map((word) => (globs.has(word) ? word.replace(/[*?[].*/s, UNKNOWN) : word)).join(' '),
  );
  return { hidden: firstOf(open, (text) => (isKnown(text) ? undefined : list.couldMatch(text))) };
}

function readsUnseen(part: Part, paths: readonly NamedPath[], around: Surroundings): boolean {
  const { layout, rulebook } = around;
  const [first, ...rest] = part.words;
  const program = programOf(first);
  if (!part.inputs.every(isKnown)) return true;
  if (OPENS_NO_FILES.has(program) || part.wraps) return false;
  if (![part.cwd, ...rest].every(isKnown)) return true;

  const isDeep =
    /^(rg|git|diff)$/.test(program) ||
    (program.endsWith('grep') && has(readArguments(rest), '-r -R -d --recursive'));
  if (!isDeep) return false;
  if (rulebook.deny.mentions('read') || rulebook.ask.mentions('read')) return true;
  const folders = [part.cwd, ...paths.map(({ path }) => path)];
  const hidden = [layout.home, layout.userHome];
  return folders.some(
    (folder) =>
      hidden.some((place) => isBelow(folder, place)) || !around.places.inWorkspace(folder),
  );
}

export function firstOf<Item, Found>(
  items: readonly Item[],
  find: (item: Item) => Found | undefined,
): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}
