import { demand, fragments, namedEvent, sign } from './rules.ts';

export function read(body, context) {
  demand(context.headers['anthropic-version'], 'the anthropic-version header is required');
  demand(body.max_tokens > 0, 'max_tokens is required');
  demand(body.messages?.length, 'messages is empty');
  const system = blocksOf(body.system ?? []);
  const tools = body.tools ?? [];
  for (const name of tools.flatMap((tool) => Object.keys(tool.input_schema?.properties ?? {})))
    demand(/^[\w.-]{1,64}$/.test(name), `bad property key: ${name}`);
  const blocks = body.messages.flatMap((message) => blocksOf(message.content));
  const marks = [body, ...system, ...tools, ...blocks].filter((item) => item.cache_control);
  demand(marks.length <= 4, 'at most 4 blocks may have cache_control');
  return {
    system: textOf(system),
    tools: tools.map((tool) => ({ name: tool.name, schema: tool.input_schema })),
    messages: body.messages.flatMap(({ role, content }) => {
      demand(content.length > 0, 'a message has empty content');
      demand(role === 'user' || role === 'assistant', `unknown role: ${role}`);
      return role === 'user' ? readUser(blocksOf(content)) : readAssistant(content, context);
    }),
  };
}

function blocksOf(content) {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textOf(blocks) {
  const texts = blocks.filter((block) => block.type === 'text').map((block) => block.text);
  for (const text of texts) demand(/\S/.test(text), 'a text block is empty or only white space');
  return texts.join('');
}

function contentOf(blocks) {
  const images = blocks.filter((block) => block.type === 'image').length;
  return { text: textOf(blocks), ...(images && { images }) };
}

function readUser(blocks) {
  const count = blocks.findLastIndex((block) => block.type === 'tool_result') + 1;
  const results = blocks.slice(0, count).map((block) => {
    demand(block.type === 'tool_result', 'tool_result blocks must come first');
    demand(!block.is_error || block.content?.length, 'a failed tool_result is empty');
    return { role: 'tool', call: block.tool_use_id, ...contentOf(blocksOf(block.content || [])) };
  });
  if (count === blocks.length) return results;
  return [...results, { role: 'user', ...contentOf(blocks.slice(count)) }];
}

function readAssistant(content, { model, reasoningOf }) {
  const blocks = blocksOf(content);
  for (const { type, thinking, signature } of blocks) {
    demand(type !== 'thinking' || signature === sign(model, thinking), 'invalid signature');
  }
  const uses = blocks.filter((block) => block.type === 'tool_use');
  const calls = uses.map(({ id, name, input }) => {
    demand(/^[\w-]+$/.test(id), `bad tool_use id: ${id}`);
    const reasoning = reasoningOf(id);
    demand(!reasoning || reasoning === blocks[0].thinking, 'thinking must be passed back first');
    return { id, name, arguments: input };
  });
  return { role: 'assistant', text: textOf(blocks), ...(calls.length && { calls }) };
}

export function write({ text, reasoning, calls, finish, usage }, model) {
  const deltas = (type, key, whole) => fragments(whole).map((part) => ({ type, [key]: part }));
  const blocks = [];
  if (reasoning) {
    blocks.push([
      { type: 'thinking', thinking: '', signature: '' },
      ...deltas('thinking_delta', 'thinking', reasoning),
      { type: 'signature_delta', signature: sign(model, reasoning) },
    ]);
  }
  if (text) blocks.push([{ type: 'text', text: '' }, ...deltas('text_delta', 'text', text)]);
  for (const { id, name, arguments: json } of calls) {
    const start = { type: 'tool_use', id, name, input: {} };
    blocks.push([start, ...deltas('input_json_delta', 'partial_json', json)]);
  }
  const counts = {
    input_tokens: usage.input - usage.cached,
    cache_read_input_tokens: usage.cached,
    cache_creation_input_tokens: 0,
    output_tokens: 1,
  };
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [] };
  const usual = calls.length ? 'tool_use' : 'end_turn';
  return {
    content: [
      namedEvent('message_start', { message: { ...message, usage: counts } }),
      ...blocks.flatMap(([content_block, ...rest], index) => [
        namedEvent('content_block_start', { index, content_block }),
        ...rest.map((delta) => namedEvent('content_block_delta', { index, delta })),
        namedEvent('content_block_stop', { index }),
      ]),
    ],
    ending: [
      namedEvent('message_delta', {
        delta: { stop_reason: finish === 'length' ? 'max_tokens' : usual },
        usage: { output_tokens: usage.output },
      }),
      namedEvent('message_stop'),
    ],
  };
}
