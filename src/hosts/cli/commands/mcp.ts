import { InputError } from '../../../core/errors.ts';
import type { Arguments } from '../command.ts';

type Verb = (given: Arguments) => Promise<number>;

/** Each imports its own work. The verb is the first of `given.words`. */
const VERBS: Readonly<Record<string, () => Promise<Verb>>> = {
  serve: async () => (await import('../../mcp-server/index.ts')).serve,
  list: async () => (await import('./mcp-servers.ts')).list,
  add: async () => (await import('./mcp-servers.ts')).add,
  remove: async () => (await import('./mcp-servers.ts')).remove,
  login: async () => (await import('./mcp-servers.ts')).login,
  logout: async () => (await import('./mcp-servers.ts')).logout,
};

export async function mcp(given: Arguments): Promise<number> {
  const [verb = 'list'] = given.words;
  const load = Object.hasOwn(VERBS, verb) ? VERBS[verb] : undefined;
  if (!load) throw new InputError(`There is no "waymark mcp ${verb}". See: waymark mcp --help`);
  return (await load())(given);
}
