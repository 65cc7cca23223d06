import { demand, fragments, namedEvent, parseObject, sign } from './rules.ts';

export function read(body, { model, reasoningOf }) {
  demand(!body.previous_response_id, 'no earlier response is stored');
  demand(body.input?.length, 'input is empty');
  const input = Array.isArray(body.input) ? body.input : [{ role: 'user', content: body.input }];
  const system = body.instructions ? [body.instructions] : [];
  const messages = [];
  let reasoning;
  const assistant = () => {
    if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', text: '' });
    return messages.at(-1);
  };
  for (const [at, item] of input.entries()) {
    if (item.type === 'reasoning') {
      reasoning = checkReasoning(item, input[at + 1], model);
    } else if (item.type === 'function_call') {
      const { call_id: id, name } = item;
      demand(id?.length <= 64, `a call id is missing or longer than 64 characters: ${id}`);
      demand(!reasoningOf(id) || reasoningOf(id) === reasoning, 'a call lacks its reasoning item');
      const message = assistant();
      message.calls ??= [];
      message.calls.push({ id, name, arguments: parseObject(item.arguments) });
    } else if (item.type === 'function_call_output') {
      messages.push({ role: 'tool', call: item.call_id, ...contentOf(item.output, 'input_text') });
    } else if (item.role === 'assistant') {
      assistant().text += contentOf(item.content, 'output_text').text;
    } else if (item.role === 'user') {
      messages.push({ role: 'user', ...contentOf(item.content, 'input_text') });
    } else {
      demand(['system', 'developer'].includes(item.role), `input ${at} is of no known kind`);
      system.push(contentOf(item.content, 'input_text').text);
    }
  }
  const tools = (body.tools ?? []).map((tool) => ({ name: tool.name, schema: tool.parameters }));
  return { system: system.join('\n'), tools, messages };
}

function checkReasoning(item, next, model) {
  const text = item.summary.map((part) => part.text).join('');
  demand(item.encrypted_content === sign(model, text), 'encrypted content could not be verified');
  const followed =
    next?.role === 'assistant' || ['function_call', 'reasoning'].includes(next?.type);
  demand(followed, 'a reasoning item was provided without its required following item');
  return text;
}

function contentOf(content, textType) {
  if (typeof content === 'string') return { text: content };
  for (const { type } of content) {
    demand(type === textType || type === 'input_image', `${type} is not allowed here`);
  }
  const images = content.filter((part) => part.type === 'input_image').length;
  return { text: content.map((part) => part.text ?? '').join(''), ...(images && { images }) };
}

export function write(reply, model) {
  const { finish, usage } = reply;
  const items = itemsOf(reply, model);
  const head = { id: 'resp_1', object: 'response', created_at: 1, model, output: [] };
  const status = finish === 'length' ? 'incomplete' : 'completed';
  const response = {
    ...head,
    status,
    incomplete_details: finish === 'length' ? { reason: 'max_output_tokens' } : null,
    output: items.map(({ item }) => item),
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  };
  return {
    content: [
      namedEvent('response.created', { response: { ...head, status: 'in_progress' } }),
      ...items.flatMap(eventsOf),
    ],
    ending: [namedEvent(`response.${status}`, { response })],
  };
}

function itemsOf({ text, reasoning, calls }, model) {
  const items = [];
  if (reasoning) {
    const summary = [{ type: 'summary_text', text: reasoning }];
    items.push({
      item: { type: 'reasoning', id: 'rs_1', summary, encrypted_content: sign(model, reasoning) },
      blank: { summary: [{ type: 'summary_text', text: '' }], encrypted_content: 'partial' },
      streams: ['reasoning_summary_text', reasoning],
    });
  }
  if (text) {
    const content = (text) => [{ type: 'output_text', text, annotations: [] }];
    items.push({
      item: { type: 'message', id: 'msg_1', role: 'assistant', content: content(text) },
      blank: { content: content('') },
      streams: ['output_text', text],
    });
  }
  for (const { id, name, arguments: json } of calls) {
    const call = { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: json };
    items.push({
      item: { ...call, status: 'completed' },
      blank: { arguments: '' },
      streams: ['function_call_arguments', json],
    });
  }
  return items;
}

function eventsOf({ item, blank, streams: [kind, whole] }, output_index) {
  const place = { output_index, item_id: item.id, content_index: 0, summary_index: 0 };
  return [
    namedEvent('response.output_item.added', { output_index, item: { ...item, ...blank } }),
    ...fragments(whole).map((delta) => namedEvent(`response.${kind}.delta`, { ...place, delta })),
    namedEvent('response.output_item.done', { output_index, item }),
  ];
}
