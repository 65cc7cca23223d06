import type { Wait } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import type { Request } from './types.ts';

export async function requestOf(wait: Wait, state: State): Promise<Request> {
  const call = state.conversation.pending[0]?.id;
  return { ...wait, ...(call && { call }) };
}
