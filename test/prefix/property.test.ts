import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withTextProtocol } from '../../src/adapters/model/text-protocol.ts';
import { format as chat } from '../../src/adapters/model/wire/chat.ts';
import { format as gemini } from '../../src/adapters/model/wire/gemini.ts';
import { History } from '../../src/adapters/model/wire/history.ts';
import { format as messages } from '../../src/adapters/model/wire/messages.ts';
import { format as responses } from '../../src/adapters/model/wire/responses.ts';
import { tokensIn } from '../../src/core/blocks.ts';
import { tokensOfMessage } from '../../src/core/tokens.ts';
import { blocksOf, xrayOf } from '../../src/core/xray.ts';
import { Log } from '../../src/runtime/log.ts';
import { contractOf } from '../../src/settings/contract.ts';
import { READ } from '../model/wire-support.ts';
import { expectGrowth } from './support.ts';

const WIRES = { chat, messages, responses, gemini, text: chat };
const MODEL = 'openai/m';
const SETUP = { model: MODEL, autonomy: 'guarded', trust: false };
const CONTRACT = contractOf({ result: 'Go' }, {}, {});

const text = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 12 }),
  fc.constantFrom('', ' ', ']}', '酒店每晚 500 元以内', '</tool_result>', '"\\\n'),
);
const images = fc.constantFrom(undefined, [{ mediaType: 'image/png', data: 'AAAA' }]);
const replay = fc.constantFrom(
  undefined,
  { signature: 'signed', id: 'item' },
  { field: 'reasoning_content' },
  { item: { type: 'reasoning', id: 'rs', summary: [] } },
);
const shaped = (fixed, varied) => fc.record(varied).map((rest) => ({ ...fixed, ...rest }));

const part = fc.oneof(
  shaped({ type: 'text' }, { text, replay }),
  shaped({ type: 'reasoning' }, { text, replay }),
  shaped(
    { type: 'call' },
    {
      id: fc.constantFrom('a', 'b', 'call_1', 'call_2', 'not portable!'),
      name: fc.constantFrom('read', '', 'no such tool'),
      arguments: fc.constantFrom('{"path": "a"}', '{"2":1,"1":2}', '', '{"cut', '[]'),
      replay,
    },
  ),
);
const reply = fc.record({
  model: fc.constant(MODEL),
  parts: fc.uniqueArray(part, { maxLength: 4, selector: (one) => one.id ?? one.type }),
  finish: fc.constantFrom('done', 'done', 'cut', 'refused'),
  usage: shaped({ cached: 0, output: 1, cost: 0 }, { input: fc.integer({ min: 1, max: 99_999 }) }),
});

const note = shaped(
  { type: 'note.added' },
  { topic: fc.constantFrom('instructions', 'skill', 'contract'), text },
);
const event = fc.oneof(
  note,
  shaped({ type: 'user.said' }, { text, material: fc.option(text, { nil: undefined }), images }),
  shaped({ type: 'material.attached', label: 'a.md' }, { text, images }),
  shaped({ type: 'claim.rejected' }, { text }),
  shaped({ type: 'text.kept', key: 'rules' }, { text }),
  fc.constant({ type: 'contract.amended', contract: CONTRACT, by: 'user' }),
);
const result = fc.record({ text, images, error: fc.constantFrom(undefined, 'failed') });

const move = fc.oneof(
  { weight: 4, arbitrary: shaped({ do: 'record' }, { event }) },
  { weight: 8, arbitrary: shaped({ do: 'advance' }, { reply, result, which: fc.nat(3) }) },
  { weight: 1, arbitrary: shaped({ do: 'reopen' }, { text }) },
  {
    weight: 3,
    arbitrary: shaped(
      { do: 'interrupt' },
      {
        midRequest: fc.boolean(),
        autonomy: fc.constantFrom('step', 'auto'),
      },
    ),
  },
);

/** Plays moves through the real fold and serialiser, and gives the bodies of each context. */
async function play(wire, moves) {
  const entries = [];
  const contexts = [];
  const prompts = [];
  let log;
  let model;

  function startProcess() {
    log = new Log(structuredClone(entries));
    const history = new History({ name: MODEL, id: 'm', vendor: 'openai', baseUrl: '' });
    const ask = async (prompt) => {
      contexts.at(-1).push(history.write(prompt, WIRES[wire]).bytes.toString());
      return { parts: [] };
    };
    model = wire === 'text' ? withTextProtocol({ ask }) : { ask };
  }

  function record(event) {
    entries.push({ seq: entries.length, at: 0, event: JSON.parse(JSON.stringify(event)) });
    log.add(entries.at(-1));
  }

  function open(reason, seed) {
    const sections = [{ kind: 'system', label: 'identity', length: 9 }];
    record({ type: 'context.opened', reason, system: 'Be brief.', sections, tools: [READ], seed });
    contexts.push([]);
  }

  startProcess();
  record({ type: 'run.opened', place: {}, setup: SETUP, contract: CONTRACT });
  record({ type: 'user.said', text: 'Go' });
  open('start', []);

  for (const move of moves) {
    const { prompt, pending } = log.state.conversation;
    const call = pending[move.which % pending.length];
    if (move.do === 'record') {
      record(move.event);
    } else if (move.do === 'interrupt') {
      if (move.midRequest && pending.length === 0) await model.ask(prompt, {});
      startProcess();
      record({ type: 'run.resumed', setup: { ...SETUP, autonomy: move.autonomy }, regrant: true });
    } else if (call) {
      record({ type: 'call.settled', call: call.id, result: move.result });
    } else if (move.do === 'advance') {
      await model.ask(prompt, {});
      prompts.push({ prompt, context: contexts.length });
      record({ type: 'model.replied', reply: move.reply });
    } else if (pending.length === 0) {
      open('full', [{ role: 'user', text: move.text }]);
    }
  }
  return { entries, contexts, prompts };
}

const moves = fc.array(move, { maxLength: 40, size: 'max' });
const RUNS = { seed: 4, numRuns: 300 };

test.each(Object.keys(WIRES))('within a context, %s only ever appends', async (wire) => {
  const property = fc.asyncProperty(moves, async (all) => {
    for (const bodies of (await play(wire, all)).contexts) expectGrowth(bodies);
  });
  await fc.assert(property, RUNS);
});

test('the x-ray accounts for each prompt, and sees a break just where there is one', async () => {
  const sizeOf = (all) => all.reduce((sum, message) => sum + tokensOfMessage(message), 0);
  const property = fc.asyncProperty(moves, async (all) => {
    const { entries, prompts } = await play('chat', all);
    const xray = xrayOf(entries);
    expect(xray.requests).toHaveLength(prompts.length);
    for (const [at, request] of xray.requests.entries()) {
      const { prompt, context } = prompts[at];
      const isReopened = at > 0 && context !== prompts[at - 1].context;
      expect(request.prefixBreak).toBe(isReopened ? 'compaction (full)' : null);
      expect(tokensIn(blocksOf(xray, request))).toBe(request.tokens);

      const estimates = xray.blocks.slice(...request.span);
      const work = estimates.filter(({ kind }) => ['assistant', 'calls', 'results'].includes(kind));
      expect(tokensIn(work)).toBe(sizeOf(prompt.messages.filter(({ role }) => role !== 'user')));
    }
  });
  await fc.assert(property, RUNS);
});
