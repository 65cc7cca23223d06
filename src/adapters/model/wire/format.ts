import type { Json, JsonObject } from '../../../core/json.ts';
import type {
  Image,
  Prompt,
  ReasoningPart,
  TextPart,
  ToolMessage,
  UserMessage,
} from '../../../core/messages.ts';
import type { Draft } from './draft.ts';
import type { Endpoint } from './endpoint.ts';

/** A past call in a form that every API accepts, whatever the model wrote. */
export interface ValidCall {
  readonly type: 'call';
  readonly id: string;
  readonly name: string;
  readonly input: JsonObject;
  /** `input` as JSON, in the model's own spelling where that was valid. */
  readonly arguments: string;
  /** Whether the name or the arguments had to be replaced. */
  readonly mended: boolean;
  readonly replay?: Json;
}

/** Only the model that wrote a part gets its reasoning and its `replay`. */
export type ValidPart = TextPart | ReasoningPart | ValidCall;

/** Fills a draft from one reply. */
export interface Reader {
  /** Whether `[DONE]` alone shows that the reply is whole. */
  readonly closesWithDone?: boolean;
  /** Takes one event of a stream. Returns true for the event that closes it. */
  event(data: unknown): boolean;
  /** Takes the body from a server that did not stream. */
  whole(data: unknown): void;
  /** Runs after the last event. */
  end?(): void;
}

/** All that differs between the APIs. */
export interface Format {
  /** What follows the base URL. */
  path(endpoint: Endpoint): string;
  headers(key: string | undefined): Record<string, string>;
  /** The fields of a request, but for its list of messages. */
  head(prompt: Prompt, endpoint: Endpoint): object;
  /** The field that holds the list. */
  readonly list: string;
  /** Items that open the list. */
  opening?(prompt: Prompt): object[];
  user(message: UserMessage): object[];
  assistant(parts: readonly ValidPart[], endpoint: Endpoint): object[];
  /** All the results of one reply's calls, in the order of the calls. */
  results(results: readonly ToolMessage[], calls: readonly ValidCall[]): object[];
  reader(draft: Draft): Reader;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

export function dataUrl(image: Image): string {
  return `data:${image.mediaType};base64,${image.data}`;
}

/** For APIs whose results hold no images: a user message that follows them and does. */
export function imagesOfResults(results: readonly ToolMessage[]): UserMessage[] {
  return results
    .filter((result) => result.images?.length)
    .map(({ name, images }) => ({ role: 'user', text: `Images from the ${name} call:`, images }));
}

/** For Messages, which demands a limit. */
export const DEFAULT_MAX_OUTPUT = 16_384;
