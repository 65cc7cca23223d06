import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { noSandbox } from '../sandbox/support.ts';
import { bash } from '../support/world.ts';
import { fenced, until } from './support.ts';

const AUTO = ['--autonomy', 'auto'];
const CONFIG = '../home/.waymark/config.yaml';
const BASE = { 'test/a': 'old', 'src/a': 'old', README: 'old' };

async function repository(boundaries, script, files = {}) {
  const w = await fenced(boundaries, {
    files: { ...BASE, ...files },
    script: [...script, 'Done.'],
  });
  const sh = (line) => execFileSync('sh', ['-ec', line], { cwd: w.folder, env: w.env }).toString();
  sh('git init -qb main; git config user.name t; git config user.email t@example.com');
  sh('git add -A; git commit -qm one');
  return { ...w, sh };
}

/** Those of the lines that the model was told `words` about. */
const met = (w, lines, words) => lines.filter((_, at) => w.requests[at + 1].last.includes(words));

describe.skipIf(noSandbox)('in the sandbox', () => {
  test('git takes in no hidden file', async () => {
    const refused = [
      'git commit -am "$(echo x)"',
      'git add -A',
      'cd src; git add -u',
      'git add .',
      'git stash',
    ];
    const lines = [...refused, 'echo new > src/a; git add src && git commit -qm two'];
    const w = await repository(
      {},
      lines.map((line) => bash(line)),
      { 'secrets/k': 'x', 'a.pem': 'x' },
    );
    w.put({ [CONFIG]: 'permissions: {deny: ["read(secrets/**)", "read(*.pem)"]}' });
    await w.work(...AUTO);
    expect(met(w, lines, 'a.pem, secrets/k')).toEqual(refused);
    expect(w.sh('git show --name-status --format=%s; git status -s')).toBe('two\n\nM\tsrc/a\n');
  });

  test('git is refused just where it would rewrite a protected file', async () => {
    const refused = [
      'git stash; true; git stash pop',
      'git checkout other',
      'git switch -c new other',
      'git checkout .',
      'git checkout other -- test',
      'git restore .',
      'git reset --hard',
      'git merge other',
      'git rebase other',
      'git cherry-pick other',
    ];
    const lines = [
      ...refused,
      'echo new > src/a; git stash push -- src; git stash pop',
      'git restore src; git restore --staged .',
      'git checkout -b next; git checkout main; git merge next',
    ];
    const w = await repository(
      { protect: ['test/**'] },
      lines.map((line) => bash(line)),
    );
    w.sh('git checkout -qb other; echo 2 > test/a; git commit -qam two; git checkout -q main');
    w.put({ 'test/a': 'mine' });
    await w.work(...AUTO);
    expect(met(w, lines, 'would rewrite test/a')).toEqual(refused);
    expect(w.sh('git stash list; git status -sb')).toBe('## main\n M test/a\n');
  });

  test("a branch's settings can't be written, and the model hears the ways round", async () => {
    const lines = ['git checkout -b x origin/main', 'git branch -m y'];
    const w = await repository(
      {},
      lines.map((line) => bash(line)),
    );
    w.sh('git remote add origin .; git fetch -q');
    await w.work(...AUTO);
    expect(met(w, lines, '--no-track needs none')).toEqual(lines);
  });

  test('what the user changes meanwhile stays, where the command could not have', async () => {
    const job = `touch up; ${until('go')}; touch .mcp.json`;
    const w = await repository({ protect: ['test/**'] }, [bash('sh job')], { job });
    const done = w.work(...AUTO);
    await w.appears('up');
    w.sh('git remote add origin /nowhere');
    w.put({ [CONFIG]: 'autonomy: step', 'test/a': 'mine', go: '' });
    await done;
    expect([w.sh('git remote'), w.read(CONFIG), w.read('test/a'), w.has('.mcp.json')]).toEqual([
      'origin\n',
      'autonomy: step',
      'mine',
      false,
    ]);
  });

  test("after a kill, the command's breaches are put back and the user's later work stays", async () => {
    const script = [bash('touch stray src/up; sleep 60')];
    const w = await repository({ write: ['src/**'] }, script, { old: '' });
    const { child, done } = w.start(['run', '--task', 'task.yaml', ...AUTO, ...w.modelFlags]);
    await w.appears('src/up');
    child.kill('SIGKILL');
    await done;
    await sleep(700);
    const mine = { [CONFIG]: '# mine', '.agents/waymark.yaml': '# mine', README: 'mine' };
    w.put(mine);
    w.sh('git rm -q old; git commit -qam mine; git remote add origin /nowhere');
    await w.resume();
    expect(Object.keys(mine).map(w.read)).toEqual(Object.values(mine));
    expect([w.sh('git remote'), w.has('old'), w.has('stray')]).toEqual(['origin\n', false, false]);
  });
});
