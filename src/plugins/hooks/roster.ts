/** Which hooks there are, and which of them may run. */

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../api.ts';
import { orNothing, statOf, textOf } from '../../machinery/disk.ts';
import { codeRunBy, type HookEntry, readHookFile } from '../../machinery/hook-file.ts';
import { displayPath } from '../../machinery/paths.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import type { Shelf } from '../../machinery/shelves.ts';
import type { Options } from './index.ts';

const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'SubagentStop',
] as const;

/** Without them, a hook would do something else than its author meant. */
const UNSUPPORTED_KEYS = ['if', 'args', 'once'];

/** Seconds. */
const USUAL_TIMEOUT = 600;
/** Seconds. No limit of the run's counts yet, and the user is waiting. */
const PROMPT_TIMEOUT = 30;
const LEDGER_FORMAT = 1;

export type HookEvent = (typeof EVENTS)[number];

export interface Hook {
  readonly event: string;
  readonly command: string;
  readonly seconds: number;
  /** It was written to run in the background, so it decides nothing. */
  readonly isAsync: boolean;
  readonly variables: Readonly<Record<string, string>>;
  matches(name: string): boolean;
  /** Why it may not run now, if so. */
  objection(): string | undefined;
}

/** What a run and its children have in common, from its first step to its last. */
interface Ledger {
  readonly version: number;
  /** For each hook that has been in force, a hash of each file that it runs, as first seen. */
  readonly pins: Record<string, Record<string, string>>;
  readonly told: string[];
}

export async function rosterOf(sources: readonly Shelf[], options: Options): Promise<Hook[]> {
  const { layout, run, notice } = options;
  const path = join(dirname(layout.outputs), run.split('-')[0] ?? run, 'hooks.json');
  const stored = textOf(path);
  const ledger = ledgerIn(stored, path);
  const tellOnce = (text: string): void => {
    if (ledger.told.includes(text)) return;
    ledger.told.push(text);
    notice(text);
  };

  const isTrusted = sources.every(({ isOwn }) => isOwn) || (await options.isTrusted());
  const hooks: Hook[] = [];
  let isDisabled: boolean | undefined;
  for (const source of sources) {
    const name = displayPath(layout.cwd, source.path);
    const mayRun = source.isOwn || isTrusted;
    const read = () => readHookFile(source.path, name);
    const { entries = [], disablesAll } = (mayRun ? read() : orNothing(read)) ?? {};
    if (mayRun && !source.pack) isDisabled ??= disablesAll;

    const unsupported = new Set(entries.flatMap((entry) => unsupportedIn(entry) ?? []));
    if (mayRun && unsupported.size > 0)
      tellOnce(
        `Hooks in ${name} that are not supported, and don't run: ${[...unsupported].join(', ')}.`,
      );
    if (!mayRun && entries.length > 0)
      tellOnce(
        source.pack
          ? `The hooks in ${name} don't run, since their pack is not approved as it is now. Read them, then run \`waymark packs add\`.`
          : `This project is not trusted, so the hooks in ${name} don't run. Read them, then run \`waymark trust\` or pass --trust.`,
      );
    for (const entry of entries.filter((one) => !unsupportedIn(one))) {
      const admit = () => admitted(entry, { ...source, name, mayRun }, ledger, options) ?? [];
      hooks.push(...[mayRun ? admit() : (orNothing(admit) ?? [])].flat());
    }
  }
  if (JSON.stringify(ledger) !== stored) writePrivately(path, JSON.stringify(ledger));
  return isDisabled ? [] : hooks;
}

function ledgerIn(text: string, path: string): Ledger {
  const ledger = orNothing(() => JSON.parse(text) as Ledger);
  if (ledger && ledger.version > LEDGER_FORMAT)
    throw new InputError(`${path} was written by a newer Waymark. Upgrade to go on with this run.`);
  return ledger ?? { version: LEDGER_FORMAT, pins: {}, told: [] };
}

function unsupportedIn({ event, handler }: HookEntry): string | undefined {
  if (!EVENTS.some((known) => known === event)) return event;
  if ((handler.type ?? 'command') !== 'command') return `the type ${JSON.stringify(handler.type)}`;
  const key = UNSUPPORTED_KEYS.find((one) => handler[one]);
  return key && `those with "${key}"`;
}

/** A hook that was in force stays when trust ends, so that a run can't shed a guard by editing it. */
function admitted(
  { event, matcher, handler }: HookEntry,
  { name, pack, mayRun }: Shelf & { name: string; mayRun: boolean },
  { pins }: Ledger,
  { layout, env }: Options,
): Hook | undefined {
  const usual = event === 'UserPromptSubmit' ? PROMPT_TIMEOUT : USUAL_TIMEOUT;
  const { command, timeout: seconds = usual } = handler;
  const refuse = (fault: string): InputError => new InputError(`${name}: a ${event} hook ${fault}`);
  if (typeof command !== 'string' || command.trim() === '') throw refuse('needs a "command".');
  if (typeof seconds !== 'number' || seconds <= 0)
    throw refuse('has a "timeout" that is not a number of seconds above 0.');
  const matches = matcherOf(matcher, refuse);

  const key = `${pack?.root ?? ''} ${command}`;
  if (!mayRun && !pins[key]) return undefined;
  const variables = {
    CLAUDE_PROJECT_DIR: layout.workspace,
    ...(pack && { CLAUDE_PLUGIN_ROOT: pack.root }),
  };
  const { scripts, manifests } = codeRunBy(command, layout.cwd, { ...env, ...variables });
  // From the root, since a child may work in a copy of the workspace.
  const files = [...scripts, ...manifests].map(
    (file) => [displayPath(layout.workspace, file), file] as const,
  );
  const pinned = (pins[key] ??= {});
  for (const [shown, file] of files) pinned[shown] ??= hashOf(file);

  function objection(): string | undefined {
    const [changed] = files.find(([shown, file]) => pinned[shown] !== hashOf(file)) ?? [];
    if (changed) return `${changed} has changed since this run began`;
    return mayRun ? undefined : 'the project is no longer trusted';
  }
  return {
    event,
    command,
    seconds,
    isAsync: handler.async === true,
    variables,
    matches,
    objection,
  };
}

function matcherOf(matcher: string, refuse: (fault: string) => Error): Hook['matches'] {
  if (matcher === '' || matcher === '*') return () => true;
  if (/^[\w\s,|-]+$/.test(matcher)) return (name) => matcher.split(/\s*[,|]\s*/).includes(name);
  try {
    const pattern = new RegExp(matcher);
    return (name) => pattern.test(name);
  } catch (error) {
    throw refuse(`has a "matcher" that can't be used. ${messageOf(error)}.`);
  }
}

function hashOf(file: string): string {
  const content = statOf(file)?.isFile() ? orNothing(() => readFileSync(file)) : undefined;
  return content ? createHash('sha256').update(content).digest('hex') : '';
}
