/** Two things that the SDK leaves to its user: flawed content, and a stream that ends early. */

import {
  Client,
  isJSONRPCRequest,
  isSpecType,
  type JSONRPCResponse,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { isObject } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';

/** The data of the error that stands in for an answer which can no longer come. */
export const STREAM_CUT = Symbol('stream cut');
const LONGEST_TYPE = 40;

/** The SDK would refuse a whole result for one block that it can't read. */
export class LenientClient extends Client {
  protected override _onresponse(response: JSONRPCResponse): void {
    if ('result' in response && Array.isArray(response.result.content))
      response.result.content = response.result.content.map(readable);
    super._onresponse(response);
  }
}

function readable(block: unknown): unknown {
  if (isSpecType.ContentBlock(block)) return block;
  const { type, text } = isObject(block) ? block : {};
  if (type === 'text' && typeof text === 'string') return { type, text };
  const kind = typeof type === 'string' ? ` of type "${firstChars(type, LONGEST_TYPE)}"` : '';
  return { type: 'text', text: `[left out: unreadable content${kind}]` };
}

/** Fails a request once its stream has ended for good. The SDK would wait out the time limit. */
export class HttpTransport extends StreamableHTTPClientTransport {
  override send(
    ...[message, options]: Parameters<StreamableHTTPClientTransport['send']>
  ): Promise<void> {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd)
      return super.send(message, options);
    const error = {
      code: ProtocolErrorCode.InternalError,
      message: 'the connection ended before the answer came',
      data: STREAM_CUT,
    };
    // The client ignores this for a request that has had its answer.
    const onRequestStreamEnd = (): void =>
      this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
