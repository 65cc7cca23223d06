import { isObject } from '../../core/json.ts';
import {
  type AssistantMessage,
  type CallPart,
  type Message,
  type Prompt,
  type Reply,
  type ToolMessage,
  type ToolSpec,
  textOf,
  type UserMessage,
} from '../../core/messages.ts';
import type { Asking, Model, Progress } from '../../core/ports.ts';
import { parseJson } from './wire/json-text.ts';
import { findCalls } from './wire/written-calls.ts';

const INSTRUCTIONS = `# Tools

To call a tool, write its name and arguments as JSON, exactly like this, and end your reply:

<tool_call>
{"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}
</tool_call>

The result arrives in the next message. Never write a result yourself.
A reply without a call is your final answer. These are the tools:`;

/** After bare results, a small model copies an earlier message instead of answering. */
const AFTER_RESULTS =
  'Given this result, what is your answer to my request? If you need more, call a tool.';

/** Where a call may begin. */
const MAYBE_CALL = /[<{[`]/;

/** Lets a model without native tool calls make them as JSON in its text. */
export function withTextProtocol(model: Model): Model {
  const rewritten = new WeakMap<Message, Message>();
  return {
    async ask(prompt, asking) {
      const plain: Prompt = {
        system: describeTools(prompt.system, prompt.tools),
        tools: [],
        messages: plainMessages(prompt.messages, rewritten),
      };
      if (prompt.tools.length === 0) return model.ask(plain, asking);
      const screen = new ProseScreen(asking.onProgress);
      const reply = await model.ask(plain, { ...asking, onProgress: (step) => screen.show(step) });
      const parsed = withCalls(reply, prompt.tools);
      screen.showRest(textOf(parsed.parts));
      return parsed;
    },
    close: async () => model.close?.(),
  };
}

function describeTools(system: string, tools: readonly ToolSpec[]): string {
  if (tools.length === 0) return system;
  const entries = tools.map(
    ({ name, description, input }) =>
      `## ${name}\n${description}\nArguments: ${JSON.stringify(input)}`,
  );
  return [system, INSTRUCTIONS, ...entries].filter(Boolean).join('\n\n');
}

/**
 * The results of one reply become one message, since many chat templates want the roles to
 * alternate. A rewritten message keeps its identity, so the wire need not serialise it again.
 */
function plainMessages(messages: readonly Message[], known: WeakMap<Message, Message>): Message[] {
  const plain: Message[] = [];
  let results: ToolMessage[] = [];
  for (const [at, message] of messages.entries()) {
    if (message.role === 'tool') results.push(message);
    if (message.role === 'tool' && messages[at + 1]?.role === 'tool') continue;
    const rewritten = known.get(message) ?? rewrite(message, results);
    known.set(message, rewritten);
    plain.push(rewritten);
    results = [];
  }
  return plain;
}

function rewrite(message: Message, results: readonly ToolMessage[]): Message {
  if (message.role === 'user') return message;
  return message.role === 'tool' ? writeResults(results) : writeReply(message);
}

function writeReply(message: AssistantMessage): AssistantMessage {
  const calls = message.parts.filter((part) => part.type === 'call');
  if (calls.length === 0) return message;
  const text = [textOf(message.parts), ...calls.map(writeCall)].filter(Boolean).join('\n');
  const reasoning = message.parts.filter((part) => part.type === 'reasoning');
  return { ...message, parts: [...reasoning, { type: 'text', text }] };
}

/** A broken call's arguments are all that the model wrote, and it is shown just that. */
function writeCall({ name, arguments: json }: CallPart): string {
  const whole = `{"name": ${JSON.stringify(name)}, "arguments": ${json}}`;
  return `<tool_call>\n${name && isObject(parseJson(whole)) ? whole : json}\n</tool_call>`;
}

function writeResults(results: readonly ToolMessage[]): UserMessage {
  const blocks = results.map(({ name, text, failed }) => {
    const opening = `<tool_result name=${JSON.stringify(name)}${failed ? ' failed' : ''}>`;
    return `${opening}\n${text.replaceAll('</tool_result>', '<\\/tool_result>')}\n</tool_result>`;
  });
  const images = results.flatMap((result) => result.images ?? []);
  return { role: 'user', text: [...blocks, AFTER_RESULTS].join('\n'), images };
}

function withCalls(reply: Reply, tools: readonly ToolSpec[]): Reply {
  const { prose, calls } = findCalls(textOf(reply.parts), new Set(tools.map(({ name }) => name)));
  if (calls.length === 0) return reply;
  const stem = `call_${Math.random().toString(36).slice(2)}`;
  const parts = [
    ...reply.parts.filter((part) => part.type === 'reasoning'),
    ...(prose ? [{ type: 'text' as const, text: prose }] : []),
    ...calls.map((call, n): CallPart => ({ type: 'call', id: `${stem}_${n}`, ...call })),
  ];
  return { ...reply, parts };
}

/** Streams text up to where a call may begin, so that the user is never shown a call's JSON. */
class ProseScreen {
  readonly #onProgress: Asking['onProgress'];
  #shown = 0;
  #holding = false;

  constructor(onProgress: Asking['onProgress']) {
    this.#onProgress = onProgress;
  }

  show(progress: Progress): void {
    if (progress.type === 'retry') {
      this.#shown = 0;
      this.#holding = false;
    }
    if (progress.type !== 'text') {
      this.#onProgress?.(progress);
    } else if (!this.#holding) {
      const at = progress.text.search(MAYBE_CALL);
      this.#holding = at >= 0;
      this.#showText(this.#holding ? progress.text.slice(0, at) : progress.text);
    }
  }

  showRest(prose: string): void {
    this.#showText(prose.slice(this.#shown));
  }

  #showText(text: string): void {
    this.#shown += text.length;
    if (text) this.#onProgress?.({ type: 'text', text });
  }
}
