import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withTextProtocol } from '../../src/adapters/model/text-protocol.ts';
import { findCalls } from '../../src/adapters/model/wire/written-calls.ts';
import { answered, asking, FORMATS, gist, prompt, scripted } from './wire-support.ts';

const find = (text) => findCalls(text, new Set(['read']));
const JSON_CALL = '{"name": "read", "arguments": {"path": "a"}}';
const TAGGED = `<tool_call>\n${JSON_CALL}\n</tool_call>`;

test.each([
  TAGGED,
  JSON_CALL,
  `<tool_call>${JSON_CALL}`,
  `\`\`\`json\n${JSON_CALL}\n\`\`\``,
  `\`\`\`xml\n${TAGGED}\n\`\`\``,
  `<tool_call>\n\`\`\`json\n${JSON_CALL}\n\`\`\`\n</tool_call>`,
  `<tool_call>${JSON_CALL}}</tool_call>`,
  `[${JSON_CALL}]`,
  `{"tool_calls": [{"type": "function", "function": ${JSON_CALL}}]}`,
  '{"tool": "read", "args": {"path": "a"}}',
  '{"parameters": {"path": "a"}, "name": "read"}',
  '{"tool": "read", "path": "a"}',
  '{"name": "read", "arguments": "{\\"path\\":\\"a\\"}"}',
  `${TAGGED}\n<tool_result name="read">made up</tool_result>\nDone. ${TAGGED}`,
])('%j is a call', (written) => {
  const calls = [{ name: 'read', arguments: '{"path":"a"}' }];
  expect(find(`Let me look.\n${written}`)).toEqual({ prose: 'Let me look.', calls });
});

test.each([
  '{"name": "Alice", "age": 3}',
  '```json\n{"name": "resize", "parameters": {"width": 3}}\n```',
  '{"name": "read", "description": "A tool", "parameters": {}}',
  `{"example": ${JSON_CALL}}`,
  '[{"tool": "hammer", "price": 3}]',
  `Calls go in \`<tool_call>\` tags, as \`${JSON_CALL}\`.`,
  'const user = { name: "read", done: true };',
])('%j is an answer', (text) => {
  expect(find(text)).toEqual({ prose: text, calls: [] });
});

test.each([
  ['<tool_call>{"name": "read", "arguments": {"path": "a}}</tool_call>', 'read'],
  ["{'name': 'read', 'arguments': {'path': 'a'}}", 'read'],
  ['{"name": "read", "arguments": {"path": ', 'read'],
  ['<tool_call>read(a)</tool_call>', ''],
])('%j is a call with bad arguments', (text, name) => {
  const { prose, calls } = find(text);
  expect([prose, calls.map((call) => call.name)]).toEqual(['', [name]]);
  expect(() => JSON.parse(calls[0].arguments)).toThrow();
});

test('any arguments survive, and any text is read without failing', async () => {
  const marks = [
    '<tool_call>',
    '</tool_call>',
    '```',
    '"',
    '\\',
    '{',
    '}',
    '[',
    '\n',
    '"name":',
    'a',
  ];
  const awkward = fc.array(fc.constantFrom(...marks)).map((pieces) => pieces.join(''));
  const survives = fc.asyncProperty(awkward, async (path) => {
    find(path);
    const written = `<tool_call>${JSON.stringify({ name: 'read', arguments: { path } })}</tool_call>`;
    const call = { name: 'read', arguments: JSON.stringify({ path }) };
    expect(find(written + written)).toEqual({ prose: '', calls: [call, call] });
  });
  await fc.assert(survives, { seed: 3, numRuns: 500 });
});

test.each(FORMATS)('drives a loop over %s with a stable prefix', async (format) => {
  const script = [`Looking.\n${TAGGED}\n${TAGGED}`, '<tool_call>{"name": "read", oops', '{"a": 1}'];
  const { server, model: wire } = await scripted(script, format);
  const model = withTextProtocol(wire);
  const history = [...prompt().messages];
  let screen = '';
  const onProgress = ({ text }) => (screen += text);
  for (const _ of script) {
    history.push(...answered(await model.ask(prompt(history), asking({ onProgress }))));
  }
  expect(gist(history[1].parts).calls).toHaveLength(2);
  expect(screen).toBe('Looking.\n{"a": 1}');
  expect(server.refusals).toEqual([]);
  const [first, second, third] = server.requests;
  expect(first.body.tools).toBeUndefined();
  expect(first.system).toContain('## read\nReads a file.');
  expect(second.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
  expect(second.messages[1].text).toBe(script[0].replaceAll('"path": "a"', '"path":"a"'));
  expect(second.messages[2].text).toMatch(/<\/tool_result>\nGiven this result, [^\n]+$/);
  expect(third.raw.startsWith(second.raw.slice(0, -2))).toBe(true);
});
