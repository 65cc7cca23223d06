import { isAbsolute } from 'node:path';
import { isWithin } from '../../machinery/disk.ts';
import type { Environment } from '../shell/options.ts';
import { isExecutable } from '../shell/program.ts';

/** These programs run with the user's rights, so none may come from where a run can write. */
export function findTrusted(name: string, env: Environment, workspace: string): string | undefined {
  const onPath = (env.PATH ?? '')
    .split(':')
    .filter((folder) => isAbsolute(folder) && !isWithin(workspace, folder));
  return [...new Set([...onPath, '/usr/bin', '/bin'])]
    .map((folder) => `${folder}/${name}`)
    .find(isExecutable);
}
