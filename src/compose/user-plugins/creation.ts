/** The work of the tool `plugin`: the model writes a plugin, and a person approves its exact code. */

import { createHash } from 'node:crypto';
import { messageOf, ToolError } from '../../core/errors.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { CallContext } from '../../runtime/tool.ts';
import { saveSwitch } from '../../settings/edit-config.ts';
import { TRIALS } from './index.ts';
import { type Roster, type Trials, workedKey } from './roster.ts';
import { NAME } from './shapes.ts';
import { requireOneFile } from './sources.ts';
import { describeRow, rowsOf } from './survey.ts';
import { approve } from './unapproved.ts';

export interface CreationInput {
  readonly action: 'inspect' | 'try' | 'install';
  readonly name?: string;
  readonly code?: string;
}

/** Characters. A person has to read all of it. */
const LONGEST_CODE = 20_000;

/** These could make code look other than it is. */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

export async function create(
  input: CreationInput,
  roster: Roster,
  run: CallContext,
): Promise<string> {
  const { action, name = '', code = '' } = input;
  if (action === 'inspect') return inspect(name, roster);
  if (run.charter.readOnly || run.charter.parent) {
    const why = 'A read-only run or a subagent may not add a plugin.';
    refuse('permission_denied', why, 'Say in your answer what is needed.');
  }
  requireFreeName(name, roster);
  if (action === 'install') return install(name, roster, run);
  return tryOut(name, code.replaceAll('\r\n', '\n'), roster, run);
}

function inspect(name: string, roster: Roster): string {
  const sources = roster.running.get(name)?.version.sources;
  if (sources) return [...sources].map(([path, text]) => `// ${path}\n${text}`).join('\n\n');
  return rowsOf(roster).map(describeRow).join('\n');
}

async function tryOut(
  name: string,
  code: string,
  roster: Roster,
  run: CallContext,
): Promise<string> {
  const path = roster.ownPath(name);
  const mend = 'Mend the code, and call plugin with the action "try" again.';
  try {
    requireReadable(code);
    requireOneFile(code, path);
  } catch (error) {
    refuse('invalid_arguments', messageOf(error), mend);
  }
  requireApproval(name, code, roster, run);
  await roster
    .load(name, roster.trialOf(name, code))
    .catch((error) => refuse('load_failed', `It did not load: ${messageOf(error)}`, mend));
  await run.record(TRIALS, { ...trialsOf(run), [name]: code });

  const tools = roster.toolsOf(name).map((tool) => tool.name);
  const next =
    tools.length > 0
      ? `Call ${tools.join(', ')} through call_tool, and check the result. If it is right, call`
      : 'It has no tools. To keep it, call';
  return `"${name}" is loaded, for this run only. ${next} plugin with the action "install".`;
}

function requireReadable(code: string): void {
  if (code.trim() === '') throw new Error('"code" must hold the whole plugin.');
  if (code.length > LONGEST_CODE) throw new Error('The code is over 20,000 characters.');
  if (UNSEEN.test(code))
    throw new Error('The code holds an invisible character. Use a \\u escape.');
}

/** No autonomy and no rule answers this: it is a question, and not a guard's ruling. */
function requireApproval(name: string, code: string, roster: Roster, run: CallContext): void {
  const replaces = roster.found().some((one) => one.name === name) ? ', in place of yours' : '';
  const text = [
    `Run this code as the plugin "${name}"? It has all of your rights, outside the sandbox.`,
    `If it works, it is kept for later runs as ${roster.ownPath(name)}${replaces}.`,
    '',
    code,
  ].join('\n');
  const key = `plugin ${run.call} ${createHash('sha256').update(text).digest('hex')}`;
  const answer = run.ask({ key, kind: 'approval', text });
  if (answer.approved) return;
  const why = answer.text ? ` They said: ${answer.text}` : '';
  refuse('denied_by_user', `The user denied this code.${why}`, 'Do not run it in another way.');
}

async function install(name: string, roster: Roster, run: CallContext): Promise<string> {
  const { [name]: code, ...others } = trialsOf(run);
  if (typeof code !== 'string' || !roster.running.has(name))
    refuse('not_tried', `No plugin "${name}" is on trial.`, 'Use the action "try" first.');
  if (roster.toolsOf(name).length > 0 && run.recall(workedKey(name)) !== code)
    refuse('not_tried', 'None of its tools has worked yet.', 'Call one through call_tool first.');

  const { layout, blueprint } = roster.setting;
  const { profile = blueprint.config.profile ?? 'default' } = blueprint.setup;
  const isNew = !roster.found().some((one) => one.name === name);
  if (isNew && profile !== 'default') {
    saveSwitch(layout.home, name, false);
    saveSwitch(layout.home, name, true, profile);
  }
  const path = roster.ownPath(name);
  writePrivately(path, code);
  approve([path], layout.home);
  roster.watch.begin();
  await run.record(TRIALS, others);
  return `Installed as ${path}, in the profile "${profile}". The user can undo that with: waymark plugins remove ${name}`;
}

function requireFreeName(name: string, roster: Roster): void {
  const { builtIns, switches } = roster.setting;
  if (!NAME.test(name))
    refuse('invalid_arguments', '"name" must be letters, digits, _ or -.', 'Give such a name.');
  const isOthers = roster
    .found()
    .some((one) => one.name === name && one.path !== roster.ownPath(name));
  if (isOthers || builtIns.includes(name) || switches[name]?.enabled === false)
    refuse('name_taken', `"${name}" is another plugin's name.`, 'Choose another name.');
}

function trialsOf(run: RunContext): Trials {
  return (run.recall(TRIALS) ?? {}) as Trials;
}

function refuse(type: string, message: string, suggestion: string): never {
  throw new ToolError(type, message, { suggestion });
}
