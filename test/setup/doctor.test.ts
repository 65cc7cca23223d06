import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { writeFiles } from '../support/scratch.ts';
import { KEY, newcomer, ollama, REFUSED } from './support.ts';

async function doctor(w, flags, env) {
  const { code, result, stdout } = await w.start(['doctor', '--json', ...flags], { env }).done;
  return { code, stdout, ...Object.fromEntries(result.checks.map((one) => [one.name, one])) };
}

test.skipIf(lacksProgram('bwrap'))('a sound set-up passes, by one request', async () => {
  const w = await newcomer({ script: ['OK'], env: { WAYMARK_API_KEY: KEY } });
  const { code, stdout } = await w.waymark('doctor', ...w.modelFlags);
  expect([code, w.requests.length]).toEqual([0, 1]);
  for (const name of ['config', 'model', 'key', 'window', 'sandbox', 'store']) {
    expect(stdout).toMatch(new RegExp(`^ok +${name} `, 'm'));
  }
  expect(stdout).toContain('From WAYMARK_API_KEY');
});

test('a refused key is named, and never shown', async () => {
  const echo = { error: { ...REFUSED.error, body: { error: `Wrong key ${KEY}` } } };
  const w = await newcomer({ script: [echo], env: { WAYMARK_API_KEY: KEY } });
  const found = await doctor(w, w.modelFlags);
  expect(found).toMatchObject({ code: 1, key: { status: 'broken' }, model: { status: 'unknown' } });
  expect(found.stdout).not.toContain(KEY);
});

test('with no model it points to setup, and downloads nothing', async () => {
  const { code, model } = await doctor(await newcomer(), []);
  expect([code, model.status]).toEqual([1, 'broken']);
  expect(model.fix).toContain('waymark setup');
});

test("Ollama's small window is found, however the server is named", async () => {
  const w = await newcomer();
  const { host, url } = await ollama(4096);
  const named = ['--model', 'compatible/qwen3', '--base-url', `${url}/v1`];
  for (const flags of [[], ['--context-window', '65536'], named]) {
    const { code, window } = await doctor(w, flags, { OLLAMA_HOST: host });
    expect([code, window.status]).toEqual([1, 'broken']);
    expect(window.fix).toContain('OLLAMA_CONTEXT_LENGTH');
  }
  const roomy = await doctor(w, [], { OLLAMA_HOST: (await ollama(65_536)).host });
  expect(roomy.window).toMatchObject({ status: 'ok', text: '65,536 tokens, as ollama reports.' });
});

test('a silent server does not hang it', async () => {
  const w = await newcomer({ script: [{ silent: true }] });
  const { code, model } = await doctor(w, [...w.modelFlags, '--max-time', '1s']);
  expect([code, model.status]).toEqual([1, 'broken']);
});

test.skipIf(lacksProgram('bwrap'))('each fault is reported beside the others', async () => {
  const w = await newcomer({
    files: { '.agents/waymark.yaml': 'modle: x' },
    home: { 'journal.db': 'not a database, but long enough to be read as one' },
    script: ['OK'],
  });
  writeFiles(w.state, {
    'config.yaml': `model: compatible/m\nbaseUrl: ${w.server.url}`,
    'keys.json': JSON.stringify({ version: 1, keys: { [w.server.url]: KEY } }),
  });
  chmodSync(join(w.state, 'keys.json'), 0o644);
  writeFiles(w.base, { bwrap: '#!/bin/sh\necho No permissions >&2; exit 1' });
  chmodSync(join(w.base, 'bwrap'), 0o755);
  const found = await doctor(w, [], { PATH: `${w.base}:${w.env.PATH}` });
  expect(found.model.status).toBe('ok');
  expect(found.config.text).toContain('waymark.yaml:1: unknown key "modle"');
  expect(found.key.fix).toContain('chmod 600');
  expect(found.store.text).toContain('is damaged');
  expect(found.sandbox.status).toBe('broken');
  expect(found.sandbox.text).toMatch(/No permissions.*user namespaces/);
});
