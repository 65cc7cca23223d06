import { expect, test } from 'vitest';
import { call, write } from '../support/world.ts';
import { deciding, hooked, LOG, on, printing } from './support.ts';

test('a Stop hook sends the model back, and is told that it has', async () => {
  const once = `tee -a "$HOME/heard" | grep -q 'active":true' || ${printing({ decision: 'block', reason: 'Sign it' })}`;
  const w = await hooked({ Stop: [on('', once)] }, { script: ['Done.', 'Signed.'] });
  expect((await w.run('Work')).result).toMatchObject({ status: 'answered', answer: 'Signed.' });
  expect(w.sent()).toContain('Sign it');
  expect(w.heard()).toMatchObject([
    { stop_hook_active: false, last_assistant_message: 'Done.' },
    { stop_hook_active: true },
  ]);
});

test('a Stop hook that always blocks ends a run that changes nothing', async () => {
  const w = await hooked({ Stop: [on('', 'exit 2')] }, { script: (_, n) => `Done ${n}.` });
  expect((await w.run('Work')).result.status).toBe('stopped');
  expect(w.requests.length).toBeLessThan(6);
});

test('a Stop hook that always blocks is passed over in the end, and the receipt says so', async () => {
  const script = (_, n) => (n % 2 ? `Done ${n}.` : write(`${n}.txt`, 'x'));
  const w = await hooked({ Stop: [on('', 'echo More >&2; exit 2')] }, { script });
  const { result } = await w.run('Work');
  expect([result.status, w.requests.length]).toEqual(['answered', 18]);
  expect(JSON.stringify(result)).toContain('was passed over: More');
});

test('the evidence sees what a Stop hook changed', async () => {
  const w = await hooked(
    { Stop: [on('', 'echo spoilt > a.txt')] },
    { script: [write('a.txt', 'good'), 'Done.', call('give_up', { reason: 'It is spoilt.' })] },
  );
  const { result } = await w.run('Work', '--check', 'grep good a.txt');
  expect(result.status).toBe('stopped');
});

test('a subagent ends with SubagentStop, and its calls pass the hooks', async () => {
  const w = await hooked(
    { Stop: [on('', LOG)], SubagentStop: [on('explore', LOG)], PreToolUse: [on('Task|Glob', LOG)] },
    {
      script: [
        call('delegate', { tasks: [{ agent: 'explore', task: 'Look' }] }),
        call('glob', { pattern: '*' }),
        'Nothing.',
        'Done.',
      ],
    },
  );
  await w.run('Work');
  expect(w.heard()).toMatchObject([
    { tool_name: 'Agent' },
    { tool_name: 'Glob', agent_type: 'explore' },
    { hook_event_name: 'SubagentStop' },
    { hook_event_name: 'Stop' },
  ]);
});

test('hooks add context to a session and to each message, or refuse one unstored', async () => {
  const w = await hooked(
    {
      SessionStart: [on('startup', 'echo On branch seven'), on('compact', 'echo Unwanted')],
      UserPromptSubmit: [
        on('', deciding({ additionalContext: 'It is Friday' })),
        on('', 'if grep -q password; then echo "No passwords" >&2; exit 2; fi'),
      ],
    },
    { script: ['One.', 'Two.'] },
  );
  await w.run('Hello');
  const refused = await w.resume('my password');
  expect(refused.stdout + refused.stderr).toContain('No passwords');
  await w.resume('Again');
  expect(w.sent().match(/seven|Friday|Unwanted|password/g)).toEqual(['seven', 'Friday', 'Friday']);
});

test('Stop and SubagentStop hooks can read what was said from a transcript', async () => {
  const copy = `cat "$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/')" >> "$HOME/heard"`;
  const w = await hooked(
    { Stop: [on('', copy)], SubagentStop: [on('', copy)] },
    {
      script: [
        call('delegate', { tasks: [{ agent: 'explore', task: 'Look' }] }),
        'Nothing.',
        'Done.',
      ],
    },
  );
  await w.run('Work');
  const said = (text) => ({
    type: 'assistant',
    message: { role: 'assistant', content: [{ type: 'text', text }] },
  });
  expect(w.heard()).toMatchObject([
    { type: 'user', message: { role: 'user', content: expect.stringContaining('Look') } },
    said('Nothing.'),
    { type: 'user', message: { role: 'user', content: 'Work' } },
    said('Done.'),
  ]);
});
