/** Gives a project its first instructions and config. What exists is never touched. */

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { keyOf } from '../core/contract.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { entriesOf } from '../machinery/disk.ts';
import { readUserText } from '../machinery/encoding.ts';
import { detectCommands, type ProjectCommands } from '../machinery/project-commands.ts';
import { placeOf, waymarkHome } from '../settings/places.ts';
import { updateRecord } from '../settings/project-record.ts';
import { giveTrust, trustIn } from '../settings/trust.ts';
import type { Caller } from './caller.ts';

export interface InitReport {
  readonly workspace: string;
  readonly commands: ProjectCommands;
  /** The checks that were written, which run without asking. */
  readonly checks: readonly string[];
  readonly written: readonly string[];
  readonly kept: readonly string[];
}

const INSTRUCTIONS = 'AGENTS.md';
const CONFIG = '.agents/waymark.yaml';

export function initProject(caller: Caller): InitReport {
  const { workspace } = placeOf(caller.cwd);
  const home = waymarkHome(caller.env);
  const find = (folder: string, pattern: RegExp): string[] =>
    entriesOf(join(workspace, folder))
      .filter(({ name }) => pattern.test(name))
      .map(({ name }) => folder + name);
  // A new AGENTS.md would hide these, since a folder's first instruction file is the one read.
  const instructions = [
    ...find('', /^(agents|claude)\.md$/i),
    ...find('.claude/', /^claude\.md$/i),
  ];
  const configs = find('.agents/', /^waymark\.ya?ml$/i);

  if (configs.length === 0 || instructions.length === 0) requireReadableManifest(workspace);
  const commands = detectCommands(workspace);
  const written: string[] = [];
  // One check only: a linter that already complains would hold up every run.
  const check = configs.length === 0 ? (commands.test ?? commands.build) : undefined;
  if (configs.length === 0) {
    const wasTrusted = trustIn(home, workspace).is === 'given';
    create(join(workspace, CONFIG), configText(commands, check));
    written.push(CONFIG);
    // Trusting the project instead would also switch on its plugins, servers and skills.
    if (check)
      updateRecord(home, workspace, () => ({ checks: [keyOf({ kind: 'run', subject: check })] }));
    if (wasTrusted) giveTrust(home, workspace);
  }
  if (instructions.length === 0) {
    create(join(workspace, INSTRUCTIONS), instructionsText(commands));
    written.unshift(INSTRUCTIONS);
  }
  const kept = [...instructions, ...configs];
  return { workspace, commands, checks: check ? [check] : [], written, kept };
}

/** Files written without its scripts would stay so, since a second `init` keeps them. */
function requireReadableManifest(workspace: string): void {
  const path = join(workspace, 'package.json');
  try {
    if (existsSync(path)) JSON.parse(readUserText(path));
  } catch (error) {
    throw new InputError(
      `Could not read ${path} (${messageOf(error)}). Mend it, and run \`waymark init\` again.`,
    );
  }
}

function create(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    throw new InputError(
      `Could not create ${path} (${messageOf(error)}). Check that ${dirname(path)} is a folder that you may write to.`,
    );
  }
}

/** Every request carries this text, so it holds facts and no blanks to fill in. */
function instructionsText(commands: ProjectCommands): string {
  const lines = Object.entries(commands).map(([kind, command]) => `- To ${kind}: \`${command}\`\n`);
  const heading = '# Working in this project\n';
  return lines.length > 0 ? `${heading}\nFrom the project's root:\n\n${lines.join('')}` : heading;
}

function configText(commands: ProjectCommands, check: string | undefined): string {
  const others = Object.values(commands).filter((command) => command !== check);
  const suggested = check || others.length > 0 ? others : ['./run-tests.sh'];
  return [
    '# A run that changes a file is verified only when these commands exit 0.',
    '# After you add one, `waymark trust` lets it run without asking.',
    "# `cwd: .` runs it at the project's root, wherever the run starts.",
    'checks:',
    ...(check ? [`  - { run: ${check}, cwd: . }`] : []),
    ...suggested.map((command) => `  # - { run: ${command}, cwd: . }`),
    '',
  ].join('\n');
}
