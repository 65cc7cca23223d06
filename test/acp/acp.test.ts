import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { bash, call, world, write } from '../support/world.ts';
import { choose, editor } from './editor.ts';

const PATIENTLY = { timeout: 30_000 };
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';
const edit = (path, old_string, new_string) => call('edit', { path, old_string, new_string });
const stepwise = (w, ...replies) =>
  editor(w, { flags: [...w.modelFlags, '--autonomy', 'step'], replies });

test('a task shows its thoughts, plan, calls, diffs, usage and verdict', async () => {
  const script = [
    { reasoning: 'Look first.', ...call('plan', { text: '- [x] Read\n2. [ ] Fix\n\nTest' }) },
    call('read', { path: 'a.txt' }),
    edit('a.txt', 'two', '二'),
    write('b.txt', 'new\n'),
    'All done.',
  ];
  const w = await world({ files: { 'a.txt': 'one\ntwo\n' }, script });
  const e = await editor(w, { flags: [...w.modelFlags, '--check', 'test -f b.txt'] });
  expect(e.hello.agentCapabilities.mcpCapabilities).toEqual({ http: true, sse: true });
  const s = await e.open();
  expect(await s.prompt('Fix it')).toBe('end_turn');

  expect(s.text('agent_thought_chunk')).toBe('Look first.');
  expect(s.updates('plan')[0].entries.map(({ content, status }) => `${content} ${status}`)).toEqual(
    ['Read completed', 'Fix pending', 'Test pending'],
  );
  const [a, b] = ['a.txt', 'b.txt'].map((name) => join(w.folder, name));
  expect(s.calls()).toMatchObject([
    { title: 'check test -f b.txt (before the work)', status: 'failed' },
    { kind: 'think' },
    { kind: 'read', status: 'completed', locations: [{ path: a }] },
    { kind: 'edit', content: [{ path: a, oldText: 'one\ntwo\n', newText: 'one\n二\n' }] },
    { kind: 'edit', content: [{ path: b, oldText: null, newText: 'new\n' }] },
    { title: 'check test -f b.txt', status: 'completed' },
  ]);
  expect(s.text().match(/All done\./g)).toHaveLength(1);
  expect(s.text()).toMatch(/\*\*verified\*\*[^]*✓ test -f b.txt: failed before, passes now/);
  expect(s.updates('usage_update').at(-1).used).toBeGreaterThan(100);
});

test('a selection, a link and an image reach the model', async () => {
  const w = await world({ files: { 'my notes.md': 'linked words' }, script: ['Seen.'] });
  const s = await (await editor(w)).open();
  const uri = (name) => pathToFileURL(join(w.folder, name)).href;
  await expect(s.prompt({ type: 'image', mimeType: 'image/png', data: 'AAAA' })).rejects.toThrow(
    'PNG',
  );
  await s.prompt(
    'Compare',
    { type: 'resource', resource: { uri: `${uri('a.ts')}#L3:4`, text: 'selected words' } },
    { type: 'resource_link', name: 'notes', uri: uri('my notes.md') },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  );
  for (const part of ['a.ts (lines 3-4)', 'selected words', 'linked words'])
    expect(w.requests[0].last).toContain(part);
  expect(w.requests[0].raw).toContain(PIXEL);
});

test('text that a retry voids is disowned, and the next try is a new message', async () => {
  const w = await world({ script: [{ text: 'Half a', breakStream: true }, 'Whole.'] });
  const s = await (await editor(w)).open();
  await s.prompt('Hi');
  expect(s.text()).toMatch(/Half a[^]*Disregard[^]*Whole\./);
  const chunks = s.updates('agent_message_chunk');
  const messages = [...Map.groupBy(chunks, ({ messageId }) => messageId).values()];
  const texts = messages.map((parts) => parts.map(({ content }) => content.text).join(''));
  expect([texts[0], texts[2]]).toEqual(['Half a', 'Whole.']);
});

test('a permission is given once, always, or not, and a made-up option gives none', async () => {
  const script = [
    write('a', '1'),
    write('b', '1'),
    write('c', '1'),
    write('c', '2'),
    write('d', '1'),
  ];
  const w = await world({ script });
  const madeUp = () => ({ outcome: { outcome: 'selected', optionId: 'sure' } });
  const e = await stepwise(
    w,
    choose('allow_once'),
    choose('reject_once'),
    choose('allow_always'),
    madeUp,
  );
  const s = await e.open();
  expect(await s.prompt('Write')).toBe('end_turn');
  expect([w.read('a'), w.has('b'), w.read('c'), w.has('d')]).toEqual(['1', false, '2', false]);
  expect(s.calls().map(({ status }) => status)).toEqual([
    'completed',
    'failed',
    'completed',
    'completed',
    'pending',
  ]);
  expect(e.asked[0].toolCall.toolCallId).toBe(s.calls()[0].toolCallId);
  expect(e.asked[0].toolCall.content).toContainEqual({
    type: 'diff',
    path: join(w.folder, 'a'),
    oldText: null,
    newText: '1',
  });
  expect(s.text()).toContain('**waiting**');
});

test('a question is answered by an option, a form, or the next message', async () => {
  const open = call('ask_user', { question: 'Which name?' });
  const script = [
    call('ask_user', { question: 'Tea?', options: ['Green', 'Black'] }),
    open,
    open,
    'Done.',
  ];
  const w = await world({ script });
  const replies = [
    choose('Black'),
    () => ({ action: 'accept', content: { answer: 'first' } }),
    () => ({ action: 'cancel' }),
  ];
  const s = await (await editor(w, { replies, abilities: { elicitation: { form: {} } } })).open();
  expect(await s.prompt('Ask me')).toBe('end_turn');
  expect(s.text()).toContain('Which name?');
  await s.prompt('second');
  const lastWords = w.requests.slice(1).map(({ last }) => last.split(/\s/).at(-1));
  expect(lastWords).toEqual(['Black', 'first', 'second']);
  expect(s.calls().map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
});

test('without forms, the next message is the answer, also after a load and with a selection', async () => {
  const open = call('ask_user', { question: 'Which name?' });
  const w = await world({ script: [open, open, 'Done.'] });
  const first = await editor(w);
  const s = await first.open();
  await s.prompt('Ask me');
  await s.prompt('/contract');
  await s.prompt('/srv/蓝色');
  expect(JSON.parse(w.requests[1].raw).messages.at(-1)).toMatchObject({
    role: 'tool',
    content: expect.stringContaining('/srv/蓝色'),
  });
  await first.quit();

  const loaded = await (await editor(w)).load(s.sessionId);
  await loaded.prompt('This', {
    type: 'resource',
    resource: { uri: 'x:y', text: 'selected name' },
  });
  expect(w.requests[2].raw).toContain('selected name');
  expect(w.requests[2].raw).not.toContain('error_type: skipped');
});

test('a limit is told from giving up, also at the last step', async () => {
  const w = await world({ script: [call('give_up', { reason: 'No way.' }), { silent: true }] });
  const limited = async (...flags) =>
    (await (await editor(w, { flags: [...w.modelFlags, ...flags] })).open()).prompt('Go');
  expect(await limited('--max-steps', '1')).toBe('end_turn');
  expect(await limited('--max-time', '1s')).toBe('max_turn_requests');
});

test('a later process loads a session, with or without a run, and goes on', async () => {
  const w = await world({ script: [write('a', '1\n'), 'Written.', 'Again.', 'Fresh.'] });
  const first = await editor(w);
  const [used, unused] = [await first.open(), await first.open()];
  await used.prompt('Write a');
  expect(await first.quit()).toBe(0);

  const second = await editor(w);
  const s = await second.load(used.sessionId);
  expect(s.text('user_message_chunk')).toBe('Write a');
  expect(s.text()).toBe(used.text());
  expect(s.calls()).toEqual(used.calls());
  await s.prompt('More');
  expect(w.requests[2].raw).toContain('Written.');
  await (await second.load(unused.sessionId)).prompt('Hello');
  expect(w.requests[3].raw).not.toContain('Written.');

  await expect(second.load('../config')).rejects.toThrow(/not found/i);
  writeFileSync(join(w.home, '.waymark', 'editor-sessions', 'later.json'), '{"version": 2}');
  await expect(second.load('later')).rejects.toThrow('Upgrade Waymark');
});

test('cancel ends a turn that waits for a permission, and a load shows the wait', async () => {
  const w = await world({ script: [write('a', '1'), 'Left it.'] });
  const e = await stepwise(w, () => new Promise(() => {}));
  const s = await e.open();
  const turn = s.prompt('Write');
  await expect.poll(() => e.asked.length, PATIENTLY).toBe(1);
  await s.cancel();
  expect(await turn).toBe('cancelled');

  const loaded = await (await editor(w)).load(s.sessionId);
  expect(loaded.text()).toContain('**waiting**');
  expect(loaded.modes.currentModeId).toBe('step');
  expect(await loaded.prompt('Leave it')).toBe('end_turn');
  expect(w.has('a')).toBe(false);
});

test('sessions work side by side, and cancel stops only its own', async () => {
  const script = ({ last }) => (last.includes('Hang') ? { silent: true } : 'Quick.');
  const w = await world({ script });
  const e = await editor(w);
  mkdirSync(join(w.base, 'other'));
  const [slow, quick] = [await e.open(), await e.open(join(w.base, 'other'))];
  const turn = slow.prompt('Hang');
  await expect.poll(() => w.requests.length, PATIENTLY).toBe(1);
  await quick.cancel();
  expect(await quick.prompt('Hi')).toBe('end_turn');
  await slow.cancel();
  expect(await turn).toBe('cancelled');
  expect([slow, quick].map((one) => one.text().includes('Quick.'))).toEqual([false, true]);
});

test('when stdin closes, the process and its commands end', async () => {
  const w = await world({ script: [bash('echo $$ > pid; exec sleep 300')] });
  const e = await editor(w, { flags: [...w.modelFlags, '--no-sandbox', '--autonomy', 'auto'] });
  const turn = (await e.open()).prompt('Sleep').catch(() => 'cancelled');
  await expect.poll(() => w.has('pid') && w.read('pid'), PATIENTLY).toMatch(/\d\n/);
  expect(await e.quit()).toBe(0);
  await turn;
  expect(() => process.kill(Number(w.read('pid')), 0)).toThrow('ESRCH');
  expect((await w.waymark('runs', '--json')).stdout).toContain('cancelled');
});

test('commands are listed, and a mode sets the autonomy', async () => {
  const files = { '.agents/commands/greet.md': '---\ndescription: Greets.\n---\nSay hello.' };
  const w = await world({ files, script: [write('a', '1'), 'Denied.'] });
  const e = await editor(w, { replies: [choose('reject_once')] });
  const s = await e.open();
  expect(s.modes.currentModeId).toBe('guarded');
  await expect(s.setMode('wild')).rejects.toThrow('step, guarded, auto');
  await s.setMode('step');
  await s.prompt('Write');
  expect(e.asked).toHaveLength(1);
  expect(s.updates('current_mode_update')).toMatchObject([{ currentModeId: 'step' }]);
  const [{ availableCommands }] = s.updates('available_commands_update');
  expect(availableCommands.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['greet', 'check']),
  );
});

test('a change of mode settles an open request, and a load follows /new', async () => {
  const w = await world({ script: [write('a', '1'), 'Old.', 'New.'] });
  const e = await stepwise(w, () => new Promise(() => {}));
  const s = await e.open();
  const turn = s.prompt('Write');
  await expect.poll(() => e.asked.length, PATIENTLY).toBe(1);
  await s.setMode('auto');
  expect([await turn, w.has('a')]).toEqual(['end_turn', true]);

  await s.prompt('/new');
  await s.prompt('Hello');
  expect((await (await editor(w)).load(s.sessionId)).text()).toMatch(/^New\./);
});

test('a limit is a stop reason, and a failure is an error that the session outlives', async () => {
  const script = [{ error: { status: 401 } }, call('glob', { pattern: '*' })];
  const w = await world({ script });
  const e = await editor(w, { flags: [...w.modelFlags, '--max-steps', '1'] });
  await expect(e.open('relative')).rejects.toThrow('absolute');
  await expect(e.open(join(w.base, 'gone'))).rejects.toThrow('is not a folder');
  const s = await e.open();
  await expect(s.prompt('Hi')).rejects.toThrow('401');
  expect(await s.prompt('Again')).toBe('max_turn_requests');
});

test('with no model, and the download declined, the error says how to get one', async () => {
  const w = await world();
  const env = { OLLAMA_HOST: w.server.url, LLAMA_CPP_HOST: w.server.url };
  const e = await editor(w, { flags: [], env, replies: [choose('reject_once')] });
  await expect((await e.open()).prompt('Hi')).rejects.toThrow(/--model|API_KEY|waymark install/);
});
