import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { drive } from '../../src/runtime/drive.ts';
import { Log } from '../../src/runtime/log.ts';
import { callPart, memoryRun, opening, reply, SETUP } from '../support/memory-run.ts';

const INPUT = { type: 'object' };

function tool(name, permission, run) {
  return { name, description: name, input: INPUT, permission, run };
}

test('reads of one reply run at the same time', async () => {
  const bothBegun = Promise.withResolvers();
  let begun = 0;
  const meet = () => {
    if (++begun === 2) bothBegun.resolve('met');
    return bothBegun.promise;
  };
  const replies = [
    reply([callPart('meet'), callPart('meet')]),
    reply([{ type: 'text', text: 'Done.' }]),
  ];
  const run = await memoryRun({
    entries: [],
    ask: () => replies.shift(),
    plugin: (host) => host.tool(tool('meet', 'read-only', meet)),
  });
  await run.append(...opening());

  expect((await drive(run)).status).toBe('answered');
});

test('a tool that ignores the time limit does not hang the run', async () => {
  const plugin = (host) => host.tool(tool('hang', 'write', () => new Promise(() => undefined)));
  const run = await memoryRun({ entries: [], ask: () => reply([callPart('hang')]), plugin });
  await run.append(...opening({ stop: { steps: 9, time: 50, cost: 1 } }));

  expect((await drive(run)).status).toBe('stopped');
});

const part = fc.oneof(
  fc.constantFrom('', 'Done.', 'Other.').map((text) => ({ type: 'text', text })),
  fc
    .constantFrom('fix', 'spoil', 'look', 'ask', 'quit', 'unknown', '')
    .map((name) => callPart(name)),
);
const replies = fc.array(
  fc.tuple(
    fc.array(part, { maxLength: 3 }),
    fc.constantFrom('done', 'done', 'done', 'cut', 'refused'),
  ),
  { minLength: 1, maxLength: 12 },
);

test('whatever the model does: verified is true, history is valid and only grows, and a replay agrees', async () => {
  const property = fc.asyncProperty(
    replies,
    fc.array(fc.boolean(), { maxLength: 4 }),
    async (script, messages) => {
      const entries = [];
      const prompts = [];
      let isFixed = false;
      const plugin = (host) => {
        host.tool(tool('fix', 'write', () => String((isFixed = true))));
        host.tool(tool('spoil', 'write', () => String((isFixed = false))));
        host.tool(tool('look', 'read-only', () => String(isFixed)));
        host.tool(
          tool(
            'ask',
            'read-only',
            (_, { ask, call }) => ask({ key: call, kind: 'question', text: '?' }).text,
          ),
        );
        host.tool(tool('quit', 'read-only', () => ({ text: 'Bye.', stop: 'Gave up.' })));
        host.evidence({ kind: 'run', costly: true, check: () => ({ held: isFixed }) });
      };
      const ask = (prompt) => reply(...script[(prompts.push(prompt) - 1) % script.length]);
      const contract = {
        evidence: [{ kind: 'run', subject: 'test' }],
        stop: { steps: 15, time: 1e6, cost: 1 },
      };

      let events = opening(contract);
      for (const hasMessage of [...messages, false]) {
        const run = await memoryRun({ entries, ask, plugin, tree: () => String(isFixed) });
        await run.append(...events);
        const { status, waiting } = await drive(run);

        expect(['verified', 'stopped', 'waiting']).toContain(status);
        expect(status === 'verified' && !isFixed).toBe(false);
        expect(run.state.spent.steps).toBeLessThanOrEqual(15);
        expect(new Log(entries).state).toEqual(run.state);
        events = [
          ...(waiting
            ? [{ type: 'wait.answered', wait: waiting.id, answer: { text: 'Yes', by: 'test' } }]
            : []),
          { type: 'run.resumed', setup: SETUP, regrant: true },
          ...(hasMessage ? [{ type: 'user.said', text: 'More.' }] : []),
        ];
      }

      for (const [index, { messages: sent }] of prompts.entries()) {
        const before = prompts[index - 1]?.messages ?? [];
        expect(sent.slice(0, before.length)).toEqual(before);
        expect(sent.at(-1).role).not.toBe('assistant');
        expectEveryCallAnswered(sent);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

function expectEveryCallAnswered(messages) {
  let open = [];
  for (const message of messages) {
    if (message.role === 'tool') {
      expect(open).toContain(message.call);
      open = open.filter((id) => id !== message.call);
    } else {
      expect(open).toEqual([]);
      open = (message.parts ?? []).filter(({ type }) => type === 'call').map(({ id }) => id);
    }
  }
  expect(open).toEqual([]);
}
