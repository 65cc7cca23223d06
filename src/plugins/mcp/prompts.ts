/** A server's prompt, called for as `/mcp__SERVER__PROMPT arguments`. */

import type { GetPromptResult, Prompt } from '@modelcontextprotocol/client';
import { digest, InputError, messageOf, type RunContext } from '../../api.ts';
import { nearest } from '../../machinery/nearest.ts';
import { contentOf } from './content.ts';
import { exchange, type Request } from './exchange.ts';
import { commandOf, hintOf } from './plugin.ts';
import type { Server } from './server.ts';
import { prefixOf } from './tools.ts';
import { PROMPT } from './wording.ts';

const ARGUMENT = /^(?:([\w-]+)=)?(?:"([^"]*)"|'([^']*)'|(\S+))\s*/;

interface Called {
  readonly server: Server;
  readonly prompt: Prompt;
  readonly given: Record<string, string>;
}

/** Throws `InputError` for words that call for no prompt, or lack one of its arguments. */
export async function promptIn(words: string, servers: readonly Server[]): Promise<Called> {
  const [, name = '', input = ''] = /^\/(\S+)\s*(.*)/s.exec(words.trim()) ?? [];
  const server = servers.find(({ entry }) => name.startsWith(prefixOf(entry)));
  if (!server) throw new InputError(`No MCP server in use has /${name}. See: waymark mcp list`);
  await server.ready().catch((error: unknown) => {
    throw new InputError(messageOf(error));
  });

  const prompts = server.listing?.prompts ?? [];
  const names = prompts.map((one) => commandOf(one, server));
  const prompt = prompts[names.indexOf(name)];
  if (!prompt) {
    const meant = nearest(name, names);
    throw new InputError(`There is no prompt /${name}.${meant ? ` Did you mean /${meant}?` : ''}`);
  }
  const wanted = prompt.arguments ?? [];
  const given = argumentsIn(
    input,
    wanted.map((one) => one.name),
  );
  const missing = wanted.find((one) => one.required && !Object.hasOwn(given, one.name));
  if (missing)
    throw new InputError(`${missing.name} is missing. Usage: /${name} ${hintOf(prompt)}`);
  return { server, prompt, given };
}

export async function tellPrompt(
  { server, prompt, given }: Called,
  run: RunContext,
): Promise<void> {
  const request: Request<GetPromptResult> = {
    id: `prompt ${run.step} ${digest(JSON.stringify([prompt.name, given]))}`,
    isRepeatable: true,
    send: (client, more, options) =>
      client.getPrompt({ name: prompt.name, arguments: given, ...more }, options),
  };
  const { result } = await exchange(request, server, run);
  const blocks = result.messages.flatMap(({ role, content }) =>
    role === 'user' ? [content] : [{ type: 'text', text: 'You, earlier:' } as const, content],
  );
  const { text, images } = contentOf(blocks);
  const command = commandOf(prompt, server);
  await run.note('prompt', PROMPT(command, text), command);
  if (images) await run.attach(`/${command}`, 'The images of the prompt.', images);
}

/** By name as `city=Oslo`, or in order. The last one takes all the words that are left. */
export function argumentsIn(input: string, names: readonly string[]): Record<string, string> {
  const given = new Map<string, string>();
  let rest = input.trim();
  for (let match = ARGUMENT.exec(rest); match; match = ARGUMENT.exec(rest)) {
    const [whole, label = '', double, single, bare = ''] = match;
    const isNamed = names.includes(label);
    const open = names.filter((name) => !given.has(name));
    const name = isNamed ? label : open[0];
    if (name === undefined) break;
    const isQuoted = (double ?? single) !== undefined && whole === rest;
    const takesAll = !isNamed && open.length === 1 && !isQuoted;
    const word = label && !isNamed ? whole.trim() : (double ?? single ?? bare);
    given.set(name, takesAll ? rest : word);
    rest = takesAll ? '' : rest.slice(whole.length);
  }
  return Object.fromEntries(given);
}
