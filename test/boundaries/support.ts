import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { world } from '../support/world.ts';

export const BARE = ['--no-sandbox', '--autonomy', 'auto'];

/** For `describe.for`. Where there is no sandbox, only the bare way is tested. */
export const WAYS = [
  { name: 'without the sandbox', flags: BARE, isBare: true },
  ...(lacksProgram('bwrap') ? [] : [{ name: 'with it', flags: ['--autonomy', 'auto'] }]),
] as { name: string; flags: string[]; isBare?: boolean }[];

/** A world whose `task.yaml` has these boundaries. `work` runs it. */
export async function fenced(boundaries, { files = {}, ...options }) {
  const task = JSON.stringify({ result: 'Work', boundaries });
  const w = await world({ ...options, files: { 'task.yaml': task, ...files } });
  return {
    ...w,
    work: (...flags) => w.run('--task', 'task.yaml', ...flags),
    git: (...args) => execFileSync('git', args, { cwd: w.folder, env: w.env, stdio: 'pipe' }),
    appears: (path) =>
      expect.poll(() => existsSync(join(w.folder, path)), { timeout: 10_000 }).toBe(true),
  };
}

/** Shell text that waits for a file. */
export const until = (path) => `until [ -e ${path} ]; do sleep 0.02; done`;
