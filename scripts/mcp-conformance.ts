/**
 * Runs the client scenarios of the official MCP conformance suite against the built command, and
 * prints the score. The suite starts this file again as its client, with a server's address.
 */

import { type ChildProcessByStdio, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { scriptedServer } from '../test/support/scripted-server/index.ts';

const ROOT = resolve(import.meta.dirname, '..');
const SUITE = join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const MOST_LOGINS = 3;

const ARGUMENTS: Record<string, object> = { add_numbers: { a: 2, b: 3 } };
/** The suite expects this very name, and nothing fetches it. */
const CLIENT_METADATA = 'https://conformance-test.local/client-metadata.json';

function score(only: readonly string[]): void {
  const suite = (...args: string[]) =>
    spawnSync(process.execPath, [SUITE, ...args], { encoding: 'utf8' });
  const all = [...suite('list', '--client').stdout.matchAll(/^ +- (\S+)/gm)].map(
    ([, name = '']) => name,
  );
  const scenarios = only.length > 0 ? only : all;
  const client = `"${process.execPath}" "${import.meta.filename}"`;
  const passed = scenarios.filter((scenario) => {
    const { status, stdout, stderr } = suite(
      'client',
      '--command',
      client,
      '--scenario',
      scenario,
      '--timeout',
      '90000',
    );
    console.log(`${status === 0 ? 'pass' : 'FAIL'}  ${scenario}`);
    if (only.length > 0) console.log(stdout + stderr);
    return status === 0;
  });
  console.log(`${passed.length} of ${scenarios.length} scenarios pass.`);
}

/** Does what a user would: names the server, logs in when told to, and has each tool called. */
async function playUser(url: string, folder: string): Promise<void> {
  const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
  const oauth = {
    clientId: context.client_id,
    clientSecret: context.client_secret,
    clientMetadataUrl: CLIENT_METADATA,
  };
  const cwd = join(folder, 'work');
  mkdirSync(cwd);
  writeFileSync(
    join(folder, '.mcp.json'),
    JSON.stringify({ mcpServers: { suite: { url, oauth } } }),
  );

  const start = (...args: string[]) =>
    spawn(process.execPath, [join(ROOT, 'bin', 'waymark.cjs'), ...args], {
      cwd,
      env: { PATH: process.env.PATH, HOME: folder },
      stdio: ['pipe', 'pipe', 'inherit'],
    });

  async function waymark(...args: string[]) {
    const child = start(...args, '--json');
    const closed = once(child, 'close');
    let last;
    for await (const line of createInterface(child.stdout)) {
      last = JSON.parse(line);
      // The suite's login page sends a browser straight back.
      if (last.type === 'login') await fetch(last.url);
    }
    await closed;
    return last;
  }

  async function needsLogin(): Promise<boolean> {
    const [{ status, tools }] = (await waymark('mcp', 'list')).servers;
    if (status !== 'ok' || tools.length === 0) return status === 'login';
    const calls = tools.map((name: string) => ({
      name,
      arguments: ARGUMENTS[name.replace('mcp__suite__', '')],
    }));
    const model = await scriptedServer([{ calls }, 'Done.']);
    await converse(
      start('acp', '--model', 'compatible/scripted', '--base-url', model.url),
      cwd,
      () => model.requests.length < 2,
    );
    await model.close();
    return model.requests.at(-1).last.includes('login_needed');
  }

  for (let logins = 0; logins < MOST_LOGINS && (await needsLogin()); logins++) {
    await waymark('mcp', 'login', 'suite');
  }
}

/** Gives the task as an editor would, and accepts the defaults of any form. */
async function converse(
  child: ChildProcessByStdio<Writable, Readable, null>,
  cwd: string,
  isAsking: () => boolean,
): Promise<void> {
  const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
  const { agent } = acp
    .client({ name: 'conformance' })
    .onNotification('session/update', () => {})
    .connect(stream);
  await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION });
  const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] });
  const say = (text: string) =>
    agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  await say('Call each tool');
  if (isAsking()) await say('accept');
  child.stdin.end();
  await once(child, 'exit');
}

const words = process.argv.slice(2);
if (process.env.MCP_CONFORMANCE_SCENARIO) {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-conformance-'));
  await playUser(words.at(-1) ?? '', folder).finally(() => rmSync(folder, { recursive: true }));
} else {
  score(words);
}
