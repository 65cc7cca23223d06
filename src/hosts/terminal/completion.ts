import {
  type AutocompleteItem,
  type AutocompleteProvider,
  type AutocompleteSuggestions,
  CombinedAutocompleteProvider,
  fuzzyFilter,
} from '@earendil-works/pi-tui';
import type { CommandInfo } from '../../operations/session/types.ts';
import { harmless } from '../cli/output.ts';
import { oneLine } from '../cli/status-line.ts';

const MOST_FILES = 50;
/** Milliseconds for which a listing serves, and seconds that making one may take. */
const FRESH = 5000;
const PATIENCE = 5;

/** Completes `/commands`, `@files` from anywhere below the folder, and plain paths on Tab. */
export function completion(
  cwd: string,
  commands: () => Promise<CommandInfo[]>,
): AutocompleteProvider {
  const paths = new CombinedAutocompleteProvider([], cwd);
  const files = briefly(() => filesIn(cwd));
  const knownCommands = briefly(commands);

  async function suggest(
    before: string,
    isFirstLine: boolean,
  ): Promise<AutocompleteSuggestions | null> {
    if (isFirstLine && /^\/[^\s/]*$/.test(before))
      return { prefix: before, items: commandItems(await knownCommands(), before.slice(1)) };
    const prefix = /(?<![\w@])@(?:"[^"]*|[^\s"]*)$/.exec(before)?.[0];
    return prefix ? { prefix, items: fileItems(await files(), prefix.replace(/^@"?/, '')) } : null;
  }

  return {
    applyCompletion: (...args) => paths.applyCompletion(...args),
    async getSuggestions(lines, row, column, options) {
      const before = lines[row]?.slice(0, column) ?? '';
      const own = await suggest(before, row === 0).catch(() => null);
      if (own || !options.force) return own;
      const found = await paths.getSuggestions(lines, row, column, options);
      return found && { ...found, items: found.items.filter(({ value }) => isPrintable(value)) };
    },
  };
}

/** Enter runs the first of these, so a name must begin as typed: a loose match could be `/undo`. */
function commandItems(commands: CommandInfo[], typed: string): AutocompleteItem[] {
  return commands
    .filter(({ name }) => name.startsWith(typed) && isPrintable(name))
    .map(({ name, hint = '', summary }) => ({
      value: name,
      label: oneLine(`/${name} ${hint}`),
      description: oneLine(summary, 200),
    }));
}

function fileItems(files: string[], typed: string): AutocompleteItem[] {
  return fuzzyFilter(files, typed, (path) => path)
    .slice(0, MOST_FILES)
    .map((path) => ({ value: path.includes(' ') ? `@"${path}"` : `@${path}`, label: path }));
}

async function filesIn(cwd: string): Promise<string[]> {
  const { ripgrep } = await import('../../machinery/ripgrep.ts');
  const { bytes } = await ripgrep(['--files'], cwd, new AbortController().signal, PATIENCE);
  const paths = bytes.toString().split('\0').filter(isPrintable);
  return paths.toSorted((a, b) => a.length - b.length);
}

function isPrintable(name: string): boolean {
  return /^[^\t\n]+$/.test(name) && harmless(name) === name;
}

/** One listing serves all the keys of a word. */
function briefly<Value>(list: () => Promise<Value>): () => Promise<Value> {
  let latest: { at: number; value: Promise<Value> } | undefined;
  return () => {
    if (!latest || Date.now() - latest.at > FRESH) latest = { at: Date.now(), value: list() };
    return latest.value;
  };
}
