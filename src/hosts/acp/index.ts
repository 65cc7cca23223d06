/** The Agent Client Protocol on stdin and stdout. See docs/editors.md. */

import { randomUUID } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { Readable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import manifest from '../../../package.json' with { type: 'json' };
import { InputError, messageOf } from '../../core/errors.ts';
import type { StartOptions } from '../../settings/options.ts';
import { placeOf } from '../../settings/places.ts';
import { STDOUT, write } from '../cli/output.ts';
import { Editor } from './editor.ts';
import { Panel } from './panel.ts';

const GREETING: acp.InitializeResponse = {
  protocolVersion: acp.PROTOCOL_VERSION,
  agentInfo: { name: 'waymark', title: 'Waymark', version: manifest.version },
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { close: {} },
  },
  authMethods: [],
};

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

/** Resolves once stdin has closed or `signal` has aborted, and all work has ended. */
export async function serveEditor(options: StartOptions, signal: AbortSignal): Promise<void> {
  const panels = new Map<string, Panel>();
  let abilities: acp.ClientCapabilities = {};

  function panelOf(id: string): Panel {
    const panel = panels.get(id);
    if (panel) return panel;
    throw acp.RequestError.sessionNotFound(id);
  }

  async function close(id: string): Promise<void> {
    const panel = panels.get(id);
    panels.delete(id);
    await panel?.close();
  }

  async function open(
    id: string,
    request: acp.NewSessionRequest,
    how: 'create' | 'load',
  ): Promise<acp.LoadSessionResponse> {
    if (!isAbsolute(request.cwd)) throw new InputError('cwd must be an absolute path.');
    await close(id);
    const editor = new Editor(connection.client, id, abilities);
    const panel = new Panel(editor, placeOf(request.cwd).cwd, options, request.mcpServers);
    const modes = await panel[how]();
    panels.set(id, panel);
    // An editor drops the updates of a session until it has the reply that opens it.
    setTimeout(() => panel.greet());
    return { modes };
  }

  const connection = acp
    .agent({ name: 'waymark' })
    .onRequest('initialize', ({ params }) => {
      abilities = params.clientCapabilities ?? {};
      return GREETING;
    })
    .onRequest('session/new', async ({ params }) => {
      const sessionId = randomUUID();
      return { sessionId, ...(await explained(open(sessionId, params, 'create'))) };
    })
    .onRequest('session/load', ({ params }) => explained(open(params.sessionId, params, 'load')))
    .onRequest('session/prompt', async ({ params, signal: withdrawn }) => ({
      stopReason: await explained(panelOf(params.sessionId).prompt(params.prompt, withdrawn)),
    }))
    .onRequest('session/set_mode', ({ params }) =>
      explained(panelOf(params.sessionId).setMode(params.modeId)),
    )
    .onRequest('session/close', ({ params }) => close(params.sessionId))
    .onNotification('session/cancel', ({ params }) => panels.get(params.sessionId)?.cancel())
    .connect(standardStreams());

  signal.addEventListener('abort', () => connection.close());
  await connection.closed;
  await Promise.all([...panels.keys()].map(close));
}

/** The SDK would say only "Internal error", and the message is what an editor shows. */
function explained<Value>(work: Promise<Value>): Promise<Value> {
  return work.catch((error: unknown) => {
    if (error instanceof acp.RequestError) throw error;
    const code = error instanceof InputError ? INVALID_PARAMS : INTERNAL_ERROR;
    throw new acp.RequestError(code, messageOf(error));
  });
}

/** Keeps stdout for the protocol: what a plugin or a library prints goes to stderr. */
function standardStreams(): acp.Stream {
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const decoder = new TextDecoder();
  const output = new WritableStream<Uint8Array>({
    write: (bytes) => write(STDOUT, decoder.decode(bytes, { stream: true })),
  });
  return acp.ndJsonStream(output, Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>);
}
