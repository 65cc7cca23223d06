import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loopback } from '../model/loopback.ts';
import { writeFiles } from '../support/scratch.ts';
import { world } from '../support/world.ts';

export const KEY = 'sk-live-4f9a8b7c6d5e';
export const REFUSED = { error: { status: 401, body: { error: { message: 'Wrong key' } } } };

/** A world with no key, in which discovery finds no server. */
export async function newcomer({ home = {}, env, ...options } = {}) {
  const { host } = await loopback(() => null);
  const nothing = { WAYMARK_API_KEY: '', OLLAMA_HOST: host, LLAMA_CPP_HOST: host };
  const made = await world({ ...options, env: { ...nothing, ...env } });
  const state = join(made.home, '.waymark');
  writeFiles(state, home);
  return {
    ...made,
    state,
    stored: (name) => readFileSync(join(state, name), 'utf8'),
    setup: (answers, env) => made.start(['setup'], { input: `${answers.join('\n')}\n`, env }).done,
  };
}

/** A stand-in for Ollama with one model, loaded with this window. */
export function ollama(window) {
  const models = [{ name: 'qwen3:latest', context_length: window }];
  return loopback(({ url }, response) => {
    if (url === '/api/tags' || url === '/api/ps') return { models };
    if (url === '/api/show') return { capabilities: ['completion', 'tools'] };
    if (url === '/v1/models') return { data: [{ id: 'small' }, { id: 'org/large' }] };
    const chunk = { choices: [{ delta: { content: 'OK' }, finish_reason: 'stop' }] };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
    return undefined;
  });
}
