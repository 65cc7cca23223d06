/** Runs one version of a plugin into a scope. */

import { Script } from 'node:vm';
import { codeOf, messageOf } from '../../core/errors.ts';
import { formatDuration } from '../../core/limits.ts';
import type { Scope } from '../../kernel/kernel.ts';
import { hostFor } from '../../runtime/host.ts';
import type { Switch } from '../../settings/config-file.ts';
import { Belongings } from './belongings.ts';
import { checkedHost, type Guest } from './checked-host.ts';
import { importAfresh, type Sources } from './sources.ts';

/** Milliseconds. */
const LONGEST_LOAD = 10_000;

/** A script's time limit is all that can break off an endless loop. */
const CALL = new Script('work()');

export interface Version extends Pick<Switch, 'options' | 'timeout'>, Pick<Guest, 'onWorked'> {
  readonly sources: Sources;
}

export async function launch(
  { sources, onWorked, options = {}, timeout = LONGEST_LOAD }: Version,
  scope: Scope,
  guest: Omit<Guest, 'belongings'>,
  notice: (text: string) => void,
): Promise<void> {
  const belongings = new Belongings(sources, (text) =>
    notice(`The plugin "${guest.name}" ${text}`),
  );
  scope.defer(() => belongings.end());
  const host = checkedHost(hostFor(scope), { ...guest, belongings, onWorked });

  const setUp = async (): Promise<void> => {
    const plugin = await importAfresh(sources, belongings.signal);
    if (typeof plugin !== 'function')
      throw new Error('It needs a function as its default export: export default (host) => { … }');
    await CALL.runInNewContext({ work: () => plugin(host, structuredClone(options)) }, { timeout });
  };
  const tooSlow = new Error(
    `It took more than ${formatDuration(timeout)} to load. Do slow work in a tool, or raise its "timeout" in config.`,
  );
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(tooSlow), timeout);
  try {
    await Promise.race([belongings.run(setUp), late.promise]);
  } catch (error) {
    throw codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? tooSlow : located(error);
  } finally {
    clearTimeout(timer);
  }
}

function located(error: unknown): Error {
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  const [, file, line] = /([^/\s]+)\?plugin=\d+:(\d+)/.exec(stack) ?? [];
  const message = messageOf(error).replace(/\?plugin=\d+/g, '');
  if (message.includes("package 'waymark'"))
    return new Error("Take only types from Waymark: import type { … } from 'waymark'");
  return new Error(file ? `${message} (${decodeURIComponent(file)}:${line})` : message);
}
