import type {
  CallToolResult,
  Tool as Offered,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
} from '@modelcontextprotocol/client';
import { type CallContext, type JsonObject, ToolError, type ToolOutput } from '../../api.ts';
import { contentOf, lineOf, resultOf } from './content.ts';
import { exchange, type Request, requireUnsent } from './exchange.ts';
import type { Server } from './server.ts';
import { permissionOf } from './tools.ts';
import { ADVICE, WAS_CALLED_AGAIN } from './wording.ts';

export async function callTool(
  known: Offered,
  input: JsonObject,
  server: Server,
  run: CallContext,
): Promise<ToolOutput> {
  const { entry } = server;
  requireUnsent(run.call, run);
  await server.ready(run.signal);
  // The guards ruled on the tool as it was in the cache.
  const tool = server.listing?.tools.find(({ name }) => name === known.name);
  if (!tool || permissionOf(tool, entry) !== permissionOf(known, entry)) {
    const what = tool ? 'has changed' : 'no longer has';
    throw new ToolError('tool_changed', `The server ${what} this tool. Nothing was done.`, {
      suggestion: tool ? ADVICE.again : 'Look for another with search_tools.',
      retryable: tool !== undefined,
    });
  }

  const { readOnlyHint, idempotentHint } = tool.annotations ?? {};
  const isRepeatable = entry.trusted && (readOnlyHint === true || idempotentHint === true);
  // By then the call has had its effect, so a result that misses its schema is still worth having.
  const toolDefinition = { ...tool, outputSchema: undefined };
  const request: Request<CallToolResult> = {
    id: run.call,
    isRepeatable,
    send: (client, more, options) =>
      client.callTool(
        { name: tool.name, arguments: input, ...more },
        { ...options, toolDefinition },
      ),
  };
  const { result, isRepeat } = await exchange(request, server, run);
  const output = resultOf(result);
  const text = isRepeat && !isRepeatable ? `${output.text}\n\n${WAS_CALLED_AGAIN}` : output.text;
  if (!result.isError) return { ...output, text };
  throw new ToolError('tool_failed', text || 'The tool gave no reason.', {
    suggestion: ADVICE.refused,
  });
}

export async function readResource(
  uri: string,
  server: Server,
  run: CallContext,
): Promise<ToolOutput> {
  const request: Request<ReadResourceResult> = {
    id: run.call,
    isRepeatable: true,
    send: (client, more, options) =>
      client.request({ method: 'resources/read', params: { uri, ...more } }, options),
  };
  const { result } = await exchange(request, server, run);
  return contentOf(result.contents.map((resource) => ({ type: 'resource', resource })));
}

export function listResources(server: Server, run: CallContext): Promise<string> {
  return server.use(async (connection) => {
    const [resources, templates] = await Promise.all([
      connection.list<Resource>('resources'),
      // Many servers have none, and refuse the question.
      connection.list<ResourceTemplateType>('resourceTemplates').catch(() => undefined),
    ]);
    const lines = [
      ...resources.items.map((one) => lineOf(one.uri, one)),
      ...(templates?.items ?? []).map((one) => lineOf(one.uriTemplate, one)),
      ...(resources.isCut ? ['The list had no end, and was cut here.'] : []),
    ];
    return lines.join('\n') || 'It has no resources.';
  }, run.signal);
}
