import { demand, fragments, isObject, parseObject, sign } from './rules.ts';

export const legalName = /^[A-Za-z_][\w.:-]{0,127}$/;

export function read(body, { model }) {
  demand(body.contents?.length, 'contents is empty');
  const declarations = (body.tools ?? []).flatMap((tool) => tool.functionDeclarations);
  return {
    system: textOf(body.systemInstruction?.parts ?? []),
    tools: declarations.map((tool) => ({
      name: tool.name,
      schema: tool.parametersJsonSchema ?? { ...tool.parameters, type: 'object' },
    })),
    messages: body.contents.flatMap(({ role, parts }, at) => {
      demand(parts?.length, `content ${at} has no parts`);
      demand(role === 'user' || role === 'model', `unknown role: ${role}`);
      if (role === 'model') return readModel(parts, at, model);
      return readUser(parts, at, body.contents[at - 1]?.parts ?? []);
    }),
  };
}

function textOf(parts) {
  return parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('');
}

function signCall(model, { name, args }) {
  return sign(model, `${name}${JSON.stringify(args)}`);
}

/** Calls have no ids here: they pair with results by position. */
function readModel(parts, at, model) {
  const calling = parts.filter((part) => part.functionCall);
  if (calling.length === 0) return { role: 'assistant', text: textOf(parts) };
  const accepted = [signCall(model, calling[0].functionCall), 'skip_thought_signature_validator'];
  demand(accepted.includes(calling[0].thoughtSignature), 'a thought signature is missing or bad');
  const calls = calling.map(({ functionCall: { name, args } }, n) => ({
    id: `${at}.${n}`,
    name,
    arguments: args,
  }));
  return { role: 'assistant', text: textOf(parts), calls };
}

function readUser(parts, at, partsBefore) {
  const calls = partsBefore.flatMap((part) => part.functionCall ?? []);
  const responses = parts.flatMap((part) => part.functionResponse ?? []);
  demand(calls.length === responses.length, `content ${at} must answer each call before it`);
  const results = responses.map(({ name, response }, n) => {
    demand(name === calls[n].name, `content ${at} answers ${name}, not ${calls[n].name}`);
    demand(isObject(response), 'a function response must be an object');
    const text = response.output ?? response.error ?? JSON.stringify(response);
    return { role: 'tool', call: `${at - 1}.${n}`, text };
  });
  if (responses.length === parts.length) return results;
  const images = parts.filter((part) => part.inlineData).length;
  return [...results, { role: 'user', text: textOf(parts), ...(images && { images }) }];
}

export function write({ text, reasoning, calls, finish, usage }, model) {
  const event = (parts, ending, usageMetadata) => {
    const candidates = [{ content: { role: 'model', parts }, index: 0, ...ending }];
    return `data: ${JSON.stringify({ candidates, usageMetadata, modelVersion: model })}\r\n\r\n`;
  };
  // Gemini parses calls itself, and reports one that it can't parse as the reason to finish.
  const broken = calls.find((call) => !parseObject(call.arguments || '{}'));
  const callParts = (broken ? [] : calls).map(({ name, arguments: json }, n) => {
    const functionCall = { name, args: JSON.parse(json || '{}') };
    return { functionCall, ...(n === 0 && { thoughtSignature: signCall(model, functionCall) }) };
  });
  let ending = { finishReason: 'STOP' };
  if (broken) {
    const finishMessage = `Malformed function call: ${broken.name}(${broken.arguments}`;
    ending = { finishReason: 'MALFORMED_FUNCTION_CALL', finishMessage };
  }
  if (finish === 'length') ending = { finishReason: 'MAX_TOKENS' };
  const counts = {
    promptTokenCount: usage.input,
    cachedContentTokenCount: usage.cached,
    candidatesTokenCount: usage.output,
    totalTokenCount: usage.input + usage.output,
  };
  return {
    content: [
      ...fragments(reasoning).map((part) => event([{ text: part, thought: true }])),
      ...fragments(text).map((part) => event([{ text: part }])),
      ...callParts.map((part) => event([part])),
    ],
    ending: [event([{ text: '' }], ending, counts)],
  };
}
