import { firstChars } from '../../../machinery/clip.ts';
import { untilAborted } from '../../../runtime/abort.ts';
import { COMMANDS } from '../../../runtime/slots.ts';
import { findSkills } from '../../skills.ts';
import type { Conversation } from '../conversation.ts';
import type { CommandInfo } from '../types.ts';
import type { Command } from './command.ts';
import { CONTEXT_COMMANDS } from './context.ts';
import { CONTRACT_COMMANDS } from './contract.ts';
import { GOAL_COMMAND } from './goal.ts';
import { PLAN_COMMAND } from './plan.ts';
import { RUN_COMMANDS } from './runs.ts';
import { SETUP_COMMANDS } from './setup.ts';

/** Characters of a skill's description. */
const LONGEST_SUMMARY = 100;

export const BUILT_IN: readonly Command[] = [
  ...CONTRACT_COMMANDS,
  GOAL_COMMAND,
  PLAN_COMMAND,
  ...SETUP_COMMANDS,
  ...CONTEXT_COMMANDS,
  ...RUN_COMMANDS,
  { name: 'help', summary: 'List the commands', when: 'now', run: help },
];

/** Of two with one name, the earlier is the one that runs. */
export async function listCommands({ thread, caller }: Conversation): Promise<CommandInfo[]> {
  // A fault in the config must not take away the commands that help with it.
  const plugins = await thread
    .withParts(caller, async ({ kernel }) => kernel.slots().get(COMMANDS).toReversed())
    .catch(() => []);
  const found = await findSkills('', { ...caller, cwd: thread.state?.place.cwd ?? caller.cwd });
  const offered = [...found.commands, ...found.skills].filter(({ onlyFor }) => onlyFor !== 'model');
  const skills = [...found.pipelines, ...offered].map(({ name, description, ...more }) => ({
    name,
    hint: 'hint' in more ? more.hint : undefined,
    summary: firstChars(description.replace(/\s+/g, ' '), LONGEST_SUMMARY),
  }));

  const byName = new Map<string, CommandInfo>();
  for (const { name, summary, hint } of [...BUILT_IN, ...plugins, ...skills] as CommandInfo[]) {
    const key = name.toLowerCase();
    if (!byName.has(key)) byName.set(key, { name, summary, ...(hint && { hint }) });
  }
  return [...byName.values()];
}

/** Gives the words that the command has for the model, or undefined if no plugin has the command. */
export function runPluginCommand(
  name: string,
  input: string,
  { thread, caller, front, turns }: Conversation,
): Promise<string | undefined> {
  return thread.withParts(caller, async ({ kernel }, { place }) => {
    const commands = kernel.slots().get(COMMANDS);
    const command = commands.findLast((one) => one.name.toLowerCase() === name.toLowerCase());
    if (!command) return undefined;
    const sent: string[] = [];
    const context = {
      cwd: place.cwd,
      tell: (text: string) => front.tell(text),
      send: (words: string) => void sent.push(words),
    };
    await untilAborted(async () => command.run(input, context), turns.signal);
    return sent.join('\n\n').trim();
  });
}

async function help(_input: string, talk: Conversation): Promise<void> {
  const rows = (await listCommands(talk)).map(
    ({ name, hint = '', summary }) => `${`/${name} ${hint}`.padEnd(27)} ${summary}`,
  );
  const own = `${'!COMMAND'.padEnd(27)} Run it yourself; the model gets its output`;
  talk.front.tell([...rows, own].join('\n'));
}
