import { loadPluginSurvey } from '../../../compose.ts';
import { InputError } from '../../../core/errors.ts';
import { listPlugins, removePlugin, switchPlugin } from '../../../operations/plugins.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, print, printJson } from '../output.ts';

export async function plugins(given: Arguments): Promise<number> {
  const [verb = 'list', name] = given.words;
  const options = { profile: given.one('profile'), trust: given.has('trust') };
  const caller = new Console();

  if (verb === 'list' && name === undefined) {
    const rows = await listPlugins(options, caller, 'tried');
    const { describeRow } = await loadPluginSurvey();
    if (given.has('json')) printJson({ plugins: rows });
    else print(harmless(rows.map(describeRow).join('\n')));
    return 0;
  }
  if (name === undefined || !['enable', 'disable', 'remove'].includes(verb))
    throw new InputError('Use: waymark plugins [list | enable NAME | disable NAME | remove NAME]');

  const message = await (verb === 'remove'
    ? removePlugin(name, options, caller)
    : switchPlugin(name, verb === 'enable', options, caller));
  if (given.has('json')) printJson({ name, message });
  else print(harmless(message));
  return 0;
}
