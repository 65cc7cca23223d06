import { dataEvent, demand, fragments, parseObject } from './rules.ts';

export function read(body, { reasoningOf }) {
  demand(body.messages?.length, 'messages is empty');
  demand(body.tools?.length !== 0, 'tools is an empty list');
  const isSystem = (message) => ['system', 'developer'].includes(message.role);
  return {
    system: body.messages.filter(isSystem).map(textOf).join('\n'),
    tools: (body.tools ?? []).map(({ function: f }) => ({ name: f.name, schema: f.parameters })),
    messages: body.messages.filter((m) => !isSystem(m)).map((m) => readMessage(m, reasoningOf)),
  };
}

function textOf({ content }) {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
}

function readMessage(message, reasoningOf) {
  const { role, content } = message;
  const text = textOf(message);
  const images = Array.isArray(content) ? content.filter((part) => part.image_url).length : 0;
  if (role === 'user') return { role, text, ...(images && { images }) };
  demand(images === 0, `a ${role} message cannot hold an image`);
  if (role === 'tool') return { role, text, call: message.tool_call_id };
  demand(role === 'assistant', `unknown role: ${role}`);
  if (!message.tool_calls) return { role, text };
  demand(message.tool_calls.length > 0, 'tool_calls is an empty list');
  const calls = message.tool_calls.map(({ id, function: f }) => {
    demand(id?.length <= 40, `a call id is missing or longer than 40 characters: ${id}`);
    const reasoning = reasoningOf(id);
    demand(!reasoning || reasoning === message.reasoning_content, 'reasoning must be passed back');
    return { id, name: f.name, arguments: parseObject(f.arguments) };
  });
  return { role, text, calls };
}

export function write({ text, reasoning, calls, finish, usage }, model) {
  const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model };
  const chunk = (delta, finish_reason = null) =>
    dataEvent({ ...head, choices: [{ index: 0, delta, finish_reason }] });
  const callChunks = ({ id, name, arguments: json }, index) => [
    chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
    ...fragments(json).map((part) =>
      chunk({ tool_calls: [{ index, function: { arguments: part } }] }),
    ),
  ];
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
  };
  return {
    content: [
      chunk({ role: 'assistant', content: '' }),
      ...fragments(reasoning).map((part) => chunk({ reasoning_content: part })),
      ...fragments(text).map((part) => chunk({ content: part })),
      ...calls.flatMap(callChunks),
    ],
    ending: [
      chunk({}, finish ?? (calls.length ? 'tool_calls' : 'stop')),
      dataEvent({ ...head, choices: [], usage: counts }),
      'data: [DONE]\n\n',
    ],
  };
}
