import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ensureModel } from '../../src/operations/setup/index.ts';
import { writeFiles } from '../support/scratch.ts';
import { scriptedServer } from '../support/scripted-server/index.ts';
import { bash, call } from '../support/world.ts';
import { KEY, newcomer, ollama, REFUSED } from './support.ts';

const keysFor = (url, version = 1) => JSON.stringify({ version, keys: { [url]: KEY } });

test('a wrong key is corrected, stored privately, and used by the next run', async () => {
  const w = await newcomer({ script: [REFUSED, 'OK', 'Four.'] });
  const env = { ANTHROPIC_BASE_URL: w.server.url };
  const answers = ['1', '1', 'sk-wrong-123', '1', '密钥', ` export ANTHROPIC_API_KEY="${KEY}"`];
  const { code, stderr } = await w.setup(answers, env);
  expect(code).toBe(0);
  expect(stderr).toContain('Wrong key');
  expect(stderr).not.toContain(KEY);
  expect(statSync(join(w.state, 'keys.json')).mode & 0o777).toBe(0o600);
  expect(JSON.parse(w.stored('keys.json'))).toEqual({ version: 1, keys: { [w.server.url]: KEY } });
  expect(w.stored('config.yaml')).toMatch(/^model: anthropic\/\S+\n$/);

  expect((await w.start(['run', 'Two and two?'], { env }).done).stdout).toContain('Four.');
  expect(w.requests.map(({ headers }) => headers['x-api-key'])).toEqual(['sk-wrong-123', KEY, KEY]);
});

test('a wrong address is corrected, and the config keeps its comments and settings', async () => {
  const before =
    '\ufeff# Mine\r\nmodel: ollama/old # for now\r\ncontextWindow: 8192 # small\r\nmodels:\r\nautonomy: step\r\n';
  const w = await newcomer({ script: ['OK'], home: { 'config.yml': before } });
  const address = w.server.url.replace('http://', '').replace('/v1', '');
  const { code } = await w.setup(['2', 'ftp://x', w.env.OLLAMA_HOST, '', 'm', '1', address, '']);
  expect(code).toBe(0);
  expect(w.stored('config.yml')).toMatch(/# Mine[^]*# for now[^]*# small/);
  expect(parse(w.stored('config.yml'))).toEqual({
    model: 'compatible/m',
    baseUrl: w.server.url,
    autonomy: 'step',
    models: { 'ollama/old': { contextWindow: 8192 } },
  });
  expect(existsSync(join(w.state, 'keys.json'))).toBe(false);
});

test("a server's models are listed, and a config of comments alone keeps them", async () => {
  const w = await newcomer({ home: { 'config.yaml': '# To do\n' } });
  const { url } = await ollama(4096);
  const { stderr } = await w.setup(['2', url, KEY, '2'], { WAYMARK_API_KEY: 'sk-other-99' });
  expect(stderr).toContain('WAYMARK_API_KEY is set, and wins');
  expect(w.stored('config.yaml')).toMatch(/# To do[^]*model: compatible\/org\/large/);
});

test('a running Ollama is one key press away, and its small window is named', async () => {
  const w = await newcomer();
  const { stderr } = await w.setup([''], { OLLAMA_HOST: (await ollama(4096)).host });
  expect(stderr).toContain('OLLAMA_CONTEXT_LENGTH=65536');
  expect(w.stored('config.yaml')).toContain('model: ollama/qwen3:latest');
});

test('giving up saves nothing, and a download needs consent', async () => {
  const w = await newcomer({ script: [REFUSED] });
  const { code, stderr } = await w.setup(['3', '2', '2', w.server.url, KEY, 'm']);
  expect(code).toBe(2);
  expect(stderr).toContain('2.5 GB) from Hugging Face');
  expect(readdirSync(w.state).filter((name) => name !== 'cache')).toEqual([]);
});

test('the first start asks only where nothing names a model', async () => {
  const w = await newcomer();
  const asks = async (options, env) => {
    const giveUp = async () => undefined;
    const interview = { choose: giveUp, input: giveUp, tell: () => undefined };
    return !(await ensureModel(options, interview, { cwd: w.folder, env: { ...w.env, ...env } }));
  };
  expect(await asks({})).toBe(true);
  expect(await asks({ model: 'ollama/x' })).toBe(false);
  expect(await asks({}, { DEEPSEEK_API_KEY: KEY })).toBe(false);
  writeFiles(w.state, { 'keys.json': keysFor(w.server.url) });
  expect(await asks({}, { OPENAI_BASE_URL: w.server.url })).toBe(false);
  w.put({ '.agents/waymark.yaml': 'model: ollama/x' });
  expect(await asks({})).toBe(false);
});

test('a stored key yields to WAYMARK_API_KEY, and goes to no other address', async () => {
  const spent = { error: { status: 402 } };
  const w = await newcomer({ script: ['a', spent] });
  const other = await scriptedServer(['b', 'c']);
  writeFiles(w.state, {
    'keys.json': keysFor(w.server.url),
    'config.yaml': `fallback: compatible/b\nmodels: { compatible/b: { baseUrl: "${other.url}" } }`,
  });
  await w.start(['run', 'Hi', ...w.modelFlags], { env: { WAYMARK_API_KEY: 'from-env' } }).done;
  await w.run('Hi');
  await w.waymark('run', 'Hi', '--model', 'compatible/x', '--base-url', other.url);
  await other.close();
  const sent = ({ requests }) => requests.map(({ headers }) => headers.authorization);
  expect(sent(w)).toEqual(['Bearer from-env', `Bearer ${KEY}`]);
  expect(sent(other)).toEqual([undefined, undefined]);
});

test.each([
  ['model', (first) => first, [KEY, 'general']],
  ['fallback', (_first, second) => second, ['general', KEY]],
])("a key stored for the %s's address beats the provider's variable", async (_name, one, keys) => {
  const w = await newcomer({ script: [{ error: { status: 402 } }] });
  const other = await scriptedServer(['b']);
  writeFiles(w.state, {
    'keys.json': keysFor(one(w.server, other).url),
    'config.yaml': `fallback: compatible/b\nmodels: { compatible/b: { baseUrl: "${other.url}" } }`,
  });
  await w.start(['run', 'Hi', ...w.modelFlags], { env: { OPENAI_API_KEY: 'general' } }).done;
  await other.close();
  const sent = [...w.requests, ...other.requests].map(({ headers }) => headers.authorization);
  expect(sent).toEqual(keys.map((key) => `Bearer ${key}`));
});

test('a run can neither read the stored keys nor see one elsewhere', async () => {
  const w = await newcomer({
    files: { 'note.txt': `it is ${KEY}` },
    script: [call('read', { path: '~/.waymark/keys.json' }), bash('cat note.txt'), 'Done.'],
  });
  writeFiles(w.state, { 'keys.json': keysFor(w.server.url) });
  await w.run('Look');
  expect(w.requests[1].last).toContain("Waymark's own state");
  expect(w.requests[2].last).toContain('it is [secret:STORED_KEY]');
});

test.each([
  [keysFor('http://x', 2), 'newer Waymark'],
  [`{"keys": ${KEY}`, "can't be read"],
])('keys that are newer or damaged are refused, untouched and unquoted', async (text, said) => {
  const w = await newcomer({ home: { 'keys.json': text } });
  const { code, stderr } = await w.run('Hi');
  expect([code, w.stored('keys.json')]).toEqual([2, text]);
  expect(stderr).toContain(said);
  expect(stderr).not.toContain(KEY);
});
