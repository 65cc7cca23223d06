/** The scripts that a contract starts. One that a run may have edited doesn't run unasked. */

import { dirname, resolve } from 'node:path';
import { allow, ask, type Ruling, type RunContext } from '../../api.ts';
import { inspect, statOf } from '../../machinery/disk.ts';
import { displayPath, isInside } from '../../machinery/paths.ts';
import type { ShelvedContract } from './contract.ts';
import { argumentsIn } from './template.ts';

export const SCRIPT = /^[^-].*\.(py|[cm]?[jt]s|sh|bash|rb|pl|php|lua|R|jar)$/;

/** Whether a script is as it was when the user gave their trust. Undefined if that didn't cover it. */
export type IsAsTrusted = (script: string) => Promise<boolean | undefined>;

export function namesScript(word: string, index: number): boolean {
  return SCRIPT.test(word) || (index === 0 && word.includes('/'));
}

/** Beside the contract, or at the root of what it belongs to. */
export function ownFile(name: string, { path, root }: ShelvedContract): string | undefined {
  return [dirname(path), root]
    .map((folder) => resolve(folder, name))
    .find((file) => statOf(file)?.isFile());
}

/** Those that a run can write. What lies beside the contract is guarded as the contract is. */
export function openScripts(contract: ShelvedContract, cwd: string, workspace: string): string[] {
  const { module, command = [], path } = contract;
  const names = module === undefined ? command.filter(namesScript) : [module];
  return names
    .filter((name) => argumentsIn(name).length === 0)
    .map((name) => ownFile(name, contract) ?? resolve(cwd, name))
    .filter((file) => isInside(workspace, file) && !isInside(dirname(path), file));
}

/** `since` is when this process first read the contract. */
export async function ruleOnScripts(
  contract: ShelvedContract,
  since: number,
  isAsTrusted: IsAsTrusted,
  run: RunContext,
): Promise<Ruling> {
  for (const script of openScripts(contract, run.cwd, run.root)) {
    const isSame = await isAsTrusted(script);
    if (isSame) continue;
    if ((isSame === false && !run.setup.trust) || (await isEdited(script, since, run))) {
      const name = displayPath(run.root, script);
      return ask(`It runs ${name}, which has changed. Read it: \`waymark trust\` accepts it.`);
    }
  }
  return allow();
}

/** The clock sees ignored files and other runs' edits. The run's changes reach back past a resume. */
async function isEdited(script: string, since: number, run: RunContext): Promise<boolean> {
  const times = [statOf(script), inspect(script)].map((stats) => stats?.ctimeMs ?? 0);
  if (Math.floor(Math.max(...times)) > since) return true;
  return (await run.changes()).some(({ path }) => resolve(run.root, path) === script);
}
