import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findSecrets } from '../../src/machinery/secrets.ts';
import { world } from './support.ts';

const VALUE = 'q7/Zk+2m &Xw?9Lr>';

test.each(
  `OPENAI_API_KEY GITHUB_TOKEN AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID PGPASSWORD MYSQL_PWD DB_PASS
  GOOGLE_APPLICATION_CREDENTIALS npm_config__authToken SLACK_WEBHOOK_URL APIKEY`.split(/\s+/),
)('%s is secret', (name) => {
  expect(findSecrets({ [name]: VALUE }).isSecret(name)).toBe(true);
});

test.each(
  `PATH PWD OLDPWD SSH_AUTH_SOCK XAUTHORITY GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL MAX_TOKENS GIT_ASKPASS
  TOKENIZERS_PARALLELISM GIT_CONFIG_KEY_0 KEYBOARD PASSWORD_STORE_DIR STRIPE_PUBLIC_KEY`.split(
    /\s+/,
  ),
)('%s is not', (name) => {
  expect(findSecrets({ [name]: VALUE }).isSecret(name)).toBe(false);
});

test('a URL is secret only with a password, and only the password is masked', () => {
  const env = { DB: 'postgres://app:p%40ss-9x@db/main', SITE: 'http://me@host:8080/a@b' };
  const { isSecret, mask } = findSecrets(env);
  expect([isSecret('DB'), isSecret('SITE')]).toEqual([true, false]);
  expect(mask(`${env.DB} p@ss-9x`)).toBe('postgres://app:[secret:DB]@db/main [secret:DB]');
});

test('extra names are secret whatever they are called', () => {
  expect(findSecrets({ DOOR: VALUE }, ['DOOR']).mask(VALUE)).toBe('[secret:DOOR]');
});

test.each([
  'test',
  'dummy',
  'postgres',
  'test-key',
  'sk-test',
  'not-needed',
  '4096',
  '/etc/a.json',
])('the value %s never mangles text', (value) => {
  const text = `run ${value} now`;
  expect(findSecrets({ API_KEY: value }).mask(text)).toBe(text);
});

test('encoded forms are masked', () => {
  const { mask } = findSecrets({ API_KEY: VALUE });
  const query = new URLSearchParams({ k: VALUE }).toString().slice(2);
  for (const form of [VALUE, btoa(VALUE), encodeURIComponent(VALUE), query]) {
    expect(mask(`(${form})`)).toBe('([secret:API_KEY])');
  }
  for (const user of ['a', 'ab', 'abc']) {
    expect(mask(btoa(`${user}:${VALUE}\n`))).toMatch(/^.{1,6}\[secret:API_KEY\].{0,5}$/);
  }
});

test('secrets that overlap leave no remains', () => {
  const { mask } = findSecrets({ A_KEY: 'abc123-xyz', B_KEY: '123-xyz789' });
  expect(mask('<abc123-xyz789>')).toBe('<[secret:A_KEY]>');
});

test('commands get only granted secrets, and no output shows one', async () => {
  const env = { API_KEY: 'sk-81mVx0Lp', PGPASSWORD: 'pg-7Hq2zz', PLAIN: 'plain' };
  const files = { '.env': env.API_KEY };
  const { run, shell, cwd } = world({ env, files, granted: ['PGPASSWORD'] });
  const script = 'echo "$PLAIN,$API_KEY,$PGPASSWORD,$(cat .env)"';
  const line = 'plain,,[secret:PGPASSWORD],[secret:API_KEY]\n';

  expect((await run(script)).output).toBe(line);
  expect(readFileSync((await run(`seq 9999; ${script}`)).file, 'utf8')).toContain(line);
  const job = await shell.start({ script, cwd });
  await expect.poll(() => readFileSync(job.file, 'utf8'), { timeout: 10_000 }).toContain(line);
});
