import { distrustProject, type TrustReport, trustProject } from '../../../operations/trust.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, print, printJson } from '../output.ts';

export async function trust(given: Arguments): Promise<number> {
  const caller = new Console();
  const report = given.has('revoke') ? distrustProject(caller) : await trustProject(caller);
  if (given.has('json')) printJson(report);
  else print(harmless(describe(report)));
  return 0;
}

function describe({ workspace, trusted, files, allows }: TrustReport): string {
  if (!trusted) return `${workspace} is not trusted, and its remembered approvals are forgotten.`;
  if (files.length === 0)
    return `Trusted ${workspace}. It has no config yet, and adding one ends the trust.`;
  return [
    `Trusted ${workspace}, for as long as these stay as they are: ${files.join(', ')}`,
    ...allows.map((line) => `  ${line}`),
  ].join('\n');
}
