import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { expect, onTestFinished } from 'vitest';
import { COMMAND } from '../support/world.ts';

/** A reply to a permission request: the option of this kind or name. */
export const choose =
  (wanted) =>
  ({ options }) => {
    const { optionId } = options.find(({ kind, name }) => [kind, name].includes(wanted));
    return { outcome: { outcome: 'selected', optionId } };
  };

/**
 * Starts the built command in a world, under the SDK's client. `replies` answer its requests in
 * turn. When the test ends, every line of its stdout must have been a message of the protocol.
 */
export async function editor(w, { flags = w.modelFlags, replies = [], abilities, env } = {}) {
  const child = spawn(process.execPath, [COMMAND, 'acp', ...flags], {
    cwd: w.base,
    env: { ...w.env, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit').then(([code]) => code);
  const written = [];
  child.stdout.on('data', (bytes) => written.push(bytes));
  onTestFinished(() => {
    child.kill('SIGKILL');
    const lines = Buffer.concat(written).toString().split('\n').slice(0, -1);
    for (const line of lines) expect(JSON.parse(line).jsonrpc).toBe('2.0');
  });

  const [notifications, asked] = [[], []];
  const answer = ({ params }) => replies[asked.push(params) - 1](params);
  const { agent } = acp
    .client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void notifications.push(params))
    .onRequest('session/request_permission', answer)
    .onRequest('elicitation/create', answer)
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  const hello = await agent.request('initialize', {
    protocolVersion: 1,
    clientCapabilities: abilities,
  });

  function sessionOf(sessionId, { modes }) {
    const all = () =>
      notifications.filter((one) => one.sessionId === sessionId).map((one) => one.update);
    const updates = (kind) => all().filter(({ sessionUpdate }) => sessionUpdate === kind);
    return {
      sessionId,
      modes,
      updates,
      text: (kind = 'agent_message_chunk') =>
        updates(kind)
          .map(({ content }) => content.text ?? '')
          .join(''),
      /** Each call as the editor shows it now. */
      calls: () =>
        updates('tool_call').map((call) =>
          Object.assign(
            {},
            call,
            ...updates('tool_call_update').filter((one) => one.toolCallId === call.toolCallId),
          ),
        ),
      async prompt(...blocks) {
        const prompt = blocks.map((one) =>
          typeof one === 'string' ? { type: 'text', text: one } : one,
        );
        return (await agent.request('session/prompt', { sessionId, prompt })).stopReason;
      },
      cancel: () => agent.notify('session/cancel', { sessionId }),
      setMode: (modeId) => agent.request('session/set_mode', { sessionId, modeId }),
    };
  }

  return {
    hello,
    asked,
    async open(cwd = w.folder, mcpServers = []) {
      const opened = await agent.request('session/new', { cwd, mcpServers });
      return sessionOf(opened.sessionId, opened);
    },
    async load(sessionId) {
      const params = { sessionId, cwd: w.folder, mcpServers: [] };
      return sessionOf(sessionId, await agent.request('session/load', params));
    },
    quit() {
      child.stdin.end();
      return exited;
    },
  };
}
