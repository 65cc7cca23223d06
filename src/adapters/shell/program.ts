import { accessSync, constants, statSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import type { Environment } from './options.ts';

export interface Program {
  readonly name: 'bash' | 'sh' | 'powershell';
  readonly path: string;
}

/** Never the user's login shell: models write bash, and checks must mean the same to everyone. */
export function findProgram(
  env: Environment,
  platform: string = process.platform,
  canRun: (path: string) => boolean = isExecutable,
): Program {
  if (platform === 'win32') return findOnWindows(env, canRun);
  const folders = [...(env.PATH ?? '').split(':'), '/bin', '/usr/bin'];
  const bash = folders
    .filter((folder) => posix.isAbsolute(folder))
    .map((folder) => posix.join(folder, 'bash'))
    .find(canRun);
  return bash ? { name: 'bash', path: bash } : { name: 'sh', path: '/bin/sh' };
}

/** The `bash.exe` on the PATH is often WSL's, which is another machine, so go by Git's folder. */
function findOnWindows(env: Environment, canRun: (path: string) => boolean): Program {
  const variable = (name: string) =>
    Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1] ?? '';
  const folders = variable('PATH')
    .split(';')
    .filter((folder) => win32.isAbsolute(folder));

  const gitHomes = [
    ...folders
      .filter((folder) => canRun(win32.join(folder, 'git.exe')))
      .map((folder) => win32.dirname(folder)),
    win32.join(variable('PROGRAMFILES'), 'Git'),
    win32.join(variable('LOCALAPPDATA'), 'Programs', 'Git'),
  ].filter((folder) => win32.isAbsolute(folder));
  const bash = gitHomes.map((home) => win32.join(home, 'bin', 'bash.exe')).find(canRun);
  if (bash) return { name: 'bash', path: bash };

  const modern = folders.map((folder) => win32.join(folder, 'pwsh.exe')).find(canRun);
  const system = variable('SYSTEMROOT') || 'C:\\Windows';
  const builtIn = win32.join(system, 'System32/WindowsPowerShell/v1.0/powershell.exe');
  return { name: 'powershell', path: modern ?? builtIn };
}

export function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
