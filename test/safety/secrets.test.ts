import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, call, world, write } from '../support/world.ts';

const KEY = 'sk-live-4f9a8b7c6d5e4f3a';
const TOKEN = 'ghp_1a2b3c4d5e6f7g8h9i';
const IN_FILE = 'pg-9z8y7x6w5v4u3t';
const env = { WAYMARK_API_KEY: KEY, GITHUB_TOKEN: TOKEN };

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

test('no secret reaches the model, the journal, a log or the screen', async () => {
  const files = { 'leak.txt': `${KEY} ${TOKEN}`, '.env': `PORT=80\nDB_PASSWORD="${IN_FILE}"` };
  const script = [
    call('read', { path: 'leak.txt' }),
    call('read', { path: '.env' }),
    call('grep', { pattern: '.' }),
    bash('env; cat leak.txt .env; seq 20000'),
    `The key is ${KEY}.`,
  ];
  const w = await world({ files, script, env });

  const flags = ['--check', 'cat leak.txt', '--json', ...w.modelFlags];
  const { code, stdout, stderr } = await w.start(['run', `Use ${TOKEN}`, ...flags], { input: KEY })
    .done;

  // Snapshots are exact copies of the user's own files.
  const stored = filesUnder(w.home).filter((path) => !path.includes('snapshots'));
  const everything = [
    stdout,
    stderr,
    ...w.requests.map(({ raw }) => raw),
    ...stored.map((path) => readFileSync(path, 'latin1')),
  ].join();
  expect(code).toBe(0);
  expect(w.requests[2].last).toBe('1\tPORT=80\n2\tDB_PASSWORD="[secret:DB_PASSWORD]"');
  for (const secret of [KEY, TOKEN, IN_FILE])
    expect(everything.includes(secret), secret).toBe(false);
});

test('commands have a secret only where the contract grants it, and even then it is masked', async () => {
  const files = { 'task.yaml': 'result: Work\nboundaries: { env: [GITHUB_TOKEN] }' };
  const script = [bash('echo "${#GITHUB_TOKEN} ${#WAYMARK_API_KEY} $GITHUB_TOKEN"'), 'Done.'];
  const { run, requests } = await world({ files, script, env });
  await run('--task', 'task.yaml');
  expect(requests[1].last).toContain(`${TOKEN.length} 0 [secret:GITHUB_TOKEN]`);
});

test('a mask is never written over the value that it hides', async () => {
  const before = `DB_PASSWORD=${IN_FILE}\n`;
  const script = [
    write('.env', 'DB_PASSWORD=[secret:DB_PASSWORD]\nPORT=1\n'),
    bash('echo "DB_PASSWORD=[secret:DB_PASSWORD]" > .env'),
    'Done.',
  ];
  const { run, read, requests } = await world({ files: { '.env': before }, script });
  await run('Add a port');
  expect([read('.env'), requests[1].last]).toEqual([before, expect.stringContaining('not shown')]);
});

test('a check that holds a secret is refused, with the way to write it', async () => {
  const { run } = await world({ env });
  const { code, stderr } = await run('Work', '--check', `login ${TOKEN}`);
  expect([code, stderr.includes(TOKEN)]).toEqual([2, false]);
  expect(stderr).toContain('$GITHUB_TOKEN');
});
