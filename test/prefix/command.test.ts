import { describe, expect, test } from 'vitest';
import { bash, call, MODELS, world, write } from '../support/world.ts';
import { expectGrowth } from './support.ts';

const REFUSAL = { error: { status: 400 } };
const FILES = {
  'AGENTS.md': 'Indent with tabs.\n',
  'src/AGENTS.md': 'No default exports.\n',
  'src/a.txt': 'one\n',
  '.agents/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets.\n---\nSay ahoy.\n',
};

const WIRES = [
  ...Object.entries(MODELS).map(([name, model]) => ({ name, model, flags: [] })),
  { name: 'the text protocol', model: MODELS.chat, flags: ['--tool-calls', 'text'] },
];

const bodiesOf = (requests) => requests.map(({ raw }) => raw);

/** A request that is never answered, and a promise of its arrival. */
function hanging() {
  const { promise: arrived, resolve } = Promise.withResolvers();
  return { arrived, reply: () => resolve() ?? { silent: true } };
}

describe.each(WIRES)('$name', ({ model, flags }) => {
  const calling = (name, input) =>
    flags.length > 0
      ? `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`
      : { ...call(name, input), reasoning: 'Let me look.' };

  test('only appends, through a kill, a failure, skills, new instructions and new modes', async () => {
    const hang = hanging();
    const script = [
      hang.reply,
      calling('read', { path: 'src/a.txt' }),
      calling('skill', { name: 'greet' }),
      REFUSAL,
      '',
      'Done.',
      'Done again.',
    ];
    const w = await world({ files: FILES, script, model });
    const first = w.start(['run', 'Look around', ...w.modelFlags, ...flags]);
    await hang.arrived;
    first.child.kill('SIGKILL');
    await first.done;

    expect((await w.resume('酒店每晚 500 元以内')).result.status).toBe('failed');
    w.put({ 'AGENTS.md': 'Indent with spaces.\n' });
    expect((await w.resume('--autonomy', 'auto')).result.status).toBe('answered');
    expect((await w.resume('And again', '--check', 'exit 0')).result.status).toBe('verified');

    expect(w.requests).toHaveLength(script.length);
    expectGrowth(bodiesOf(w.requests));
    for (const words of ['Say ahoy.', 'No default exports.', 'Indent with spaces.', 'exit 0']) {
      expect(w.requests.at(-1).raw).toContain(words);
    }
  });

  test('runs in one project share all that comes before the task', async () => {
    const w = await world({ files: FILES, script: () => 'Done.', model });
    await w.run('@@ one task', ...flags);
    await w.run('@@ another', '--autonomy', 'auto', '--check', 'exit 0', ...flags);

    const [first, second] = bodiesOf(w.requests).map((body) => body.split('@@')[0]);
    expect(first).toContain('Indent with tabs.');
    expect(second).toBe(first);
    if (model === MODELS.responses) expect(first).toMatch(/"prompt_cache_key":"waymark-\w+"/);
  });
});

test('an undo after a failed request leaves that request as it was', async () => {
  const script = [write('a.txt', 'a'), 'Done.', REFUSAL, 'Done again.'];
  const w = await world({ script });
  await w.run('Write a.txt');
  await w.resume('Once more');
  expect((await w.waymark('undo', 'last')).code).toBe(0);
  await w.resume();

  expect(w.requests).toHaveLength(script.length);
  expectGrowth(bodiesOf(w.requests));
});

test.each([
  [500, 'Conversation roles must alternate user/assistant/user/assistant/...'],
  [400, "Unexpected role 'user' after role 'tool'"],
])('a strict template (%i) gets a reply between two turns of the user', async (status, message) => {
  const accepted = [];
  const replies = [REFUSAL, bash('exit 0'), '', 'Done.', 'Done again.'];
  const script = ({ messages, raw }) => {
    const roles = messages.map(({ role }) => role).join(' ');
    if (/(user|tool) user/.test(roles)) return { error: { status, body: { error: { message } } } };
    return replies[accepted.push(raw) - 1];
  };
  const w = await world({ script });
  await w.run('Look around');
  expect((await w.resume('Try again')).result.answer).toBe('Done.');
  expect((await w.resume('And again')).result.answer).toBe('Done again.');

  expectGrowth(accepted);
  // Each of the two processes is refused once.
  expect(w.requests).toHaveLength(replies.length + 2);
});
