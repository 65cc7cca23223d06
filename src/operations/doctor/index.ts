/** Tries each thing that a run depends on, the way a run would use it. */

import { accessSync, constants, existsSync } from 'node:fs';
import { join } from 'node:path';
import { secretsOf } from '../../compose.ts';
import { messageOf } from '../../core/errors.ts';
import type { Place } from '../../core/events.ts';
import { formatDuration, LONGEST_TIMER } from '../../core/limits.ts';
import { statOf } from '../../machinery/disk.ts';
import type { Config } from '../../settings/config-file.ts';
import { contractOf, setupOf } from '../../settings/contract.ts';
import type { TaskOptions } from '../../settings/options.ts';
import { placeOf, waymarkHome } from '../../settings/places.ts';
import { configPath, readUserConfig } from '../../settings/read.ts';
import { type Caller, surroundingsOf } from '../caller.ts';
import { crashReports, diagnoseCommand } from '../crash.ts';
import { configFor, withProviders } from '../prepare.ts';
import { withStore } from '../runs.ts';
import type { Finding } from './finding.ts';
import { examineServers } from './mcp.ts';
import { examineModel } from './model.ts';
import { examineSandbox } from './sandbox.ts';

export type { Finding } from './finding.ts';

/** Milliseconds for which a crash is worth a mention. */
const RECENT = 14 * 86_400_000;

export async function examine(options: TaskOptions, host: Caller): Promise<Finding[]> {
  const caller = { env: host.env, cwd: host.cwd };
  const place = placeOf(caller.cwd);
  const { config, finding } = await examineConfig(place, options, caller);
  const setup = setupOf(config, options);
  const contract = contractOf({ result: '' }, {}, { maxTime: options.maxTime ?? '2m' });
  const { plugins, profile, profiles, repositories } = config;
  const switches = { plugins, profile, profiles, repositories };
  const plan = { place, setup: { ...setup, model: '' }, contract, config: switches };

  const { time } = contract.stop;
  const found = await Promise.all([
    inTime(
      'model',
      time,
      withProviders(plan, caller, (around) => examineModel(setup, config, around)),
    ),
    inTime('sandbox', time, examineSandbox(plan, caller)),
    inTime('store', time, examineStore(caller)),
    inTime('mcp', time, examineServers(options.trust ?? false, caller)),
  ]);
  const { mask } = secretsOf(place, surroundingsOf(caller));
  const findings = [finding, ...found.flat(), ...latestCrash(waymarkHome(caller.env))];
  return findings.map((one) => ({ ...one, text: mask(one.text) }));
}

/** One part that throws or hangs must not hide what is known of the others. */
function inTime(name: Finding['name'], time: number, work: Promise<Finding[]>): Promise<Finding[]> {
  const { promise: late, reject } = Promise.withResolvers<never>();
  const text = `No answer came within ${formatDuration(time)}. Try again with a longer --max-time.`;
  const timer = setTimeout(() => reject(new Error(text)), Math.min(time, LONGEST_TIMER));
  return Promise.race([work, late])
    .catch((error: unknown): Finding[] => [{ name, status: 'broken', text: messageOf(error) }])
    .finally(() => clearTimeout(timer));
}

async function examineConfig(
  place: Place,
  { trust = false }: TaskOptions,
  caller: Caller,
): Promise<{ config: Config; finding: Finding }> {
  const home = waymarkHome(caller.env);
  const files = [join(home, 'config'), join(place.workspace, '.agents', 'waymark')]
    .map(configPath)
    .filter((path) => existsSync(path));
  const text = files.join(' and ') || 'None, and none is needed. `waymark init` writes one.';
  let finding: Finding = { name: 'config', status: 'ok', text };
  const onProgress: Caller['onProgress'] = (progress) => {
    if (progress.type === 'notice')
      finding = { ...finding, status: 'warning', text: progress.text };
  };
  try {
    const { config } = await configFor(place, trust, { ...caller, onProgress });
    return { config, finding };
  } catch (error) {
    // Where only the project's is broken, the user's still names the model to try.
    const config = await readUserConfig(home, place.cwd).catch(() => ({}));
    return { config, finding: { name: 'config', status: 'broken', text: messageOf(error) } };
  }
}

async function examineStore(caller: Caller): Promise<Finding[]> {
  const home = waymarkHome(caller.env);
  await withStore(caller, (store) => store.list({ limit: 1 }));
  try {
    accessSync(home, constants.W_OK);
    // A plugin's storage needs none.
    if (existsSync(join(home, 'journal.db'))) accessSync(join(home, 'journal.db'), constants.W_OK);
    return [{ name: 'store', status: 'ok', text: home }];
  } catch (error) {
    const fix = 'Check its owner and permissions, or set WAYMARK_HOME to another folder.';
    return [{ name: 'store', status: 'broken', text: messageOf(error), fix }];
  }
}

function latestCrash(home: string): Finding[] {
  const report = crashReports(home).at(-1);
  if (!report || Date.now() - (statOf(report)?.mtimeMs ?? 0) > RECENT) return [];
  const text = `Waymark crashed, and left ${report}`;
  return [{ name: 'crash', status: 'warning', text, fix: diagnoseCommand(report) }];
}
