import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { permissions } from '../../src/plugins/permissions/index.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

/** The guard alone, over a scratch workspace. It judges commands, and nothing ever runs them. */
export async function guardOf({
  autonomy = 'guarded',
  rules = {},
  sandbox = true,
  shell = 'bash',
  boundaries = {},
  files = {},
  env = {},
} = {}) {
  const base = scratch();
  const [root, userHome] = [join(base, 'work'), join(base, 'home')];
  const home = join(userHome, '.waymark');
  mkdirSync(home, { recursive: true });
  writeFiles(root, { '.git/config': '', 'src/a.js': '', ...files });
  const layout = { workspace: root, cwd: root, home, userHome, outputs: join(home, 'outputs/r') };

  let guard;
  const plugin = permissions({ layout, env, rules: { allow: [], ask: [], deny: [], ...rules } });
  await plugin({ guard: (registered) => (guard = registered) });
  const run = {
    cwd: root,
    root,
    setup: { autonomy },
    boundaries: { protect: [], network: [], services: [], env: [], ...boundaries },
    shell: {
      name: shell,
      sandbox: async () => (sandbox ? { name: 'test', mounts: true } : undefined),
    },
  };

  const attempt = (tool, kind, target, permission, input = {}) =>
    guard({ tool, kind, target, permission, input }, run);
  const bash = (command, input) => attempt('bash', 'exec', command, 'write', input);
  return {
    ...layout,
    base,
    attempt,
    bash,
    read: (path) => attempt('read', 'read', path, 'read-only'),
    write: (path, tool = 'write') => attempt(tool, 'write', path, 'write'),
    /** The commands that get another ruling than the expected one, which makes a failure readable. */
    misjudged: async (expected, commands) => {
      const rulings = await Promise.all(commands.map((command) => bash(command)));
      return commands
        .map((command, index) => [command, verdictOf(rulings[index])])
        .filter(([, verdict]) => verdict !== expected);
    },
  };
}

export function verdictOf({ decision, grant }) {
  if (grant?.unconfined) return `${decision} outside`;
  return grant?.network?.length ? `${decision} ${grant.network.join(' ')}` : decision;
}

/** One command a line. `⏎` is a line break within one. */
export function lines({ raw: [text] }) {
  return text
    .replaceAll(/\\(?=`|\$\{)/g, '')
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n'));
}
