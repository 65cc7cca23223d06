import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, call, write } from '../support/world.ts';
import { deciding, hooked, LOG, on, printing } from './support.ts';

test('a hook hears each call once, in the names and fields of Claude Code', async () => {
  const w = await hooked(
    {
      PreToolUse: [on('Write|Grep', LOG), on('^(grep|bash)$', LOG), on('Rea', 'exit 2')],
      PostToolUse: [on('Bash', LOG)],
      PostToolUseFailure: [on('', LOG)],
    },
    {
      files: { 'a.txt': 'x', 'b.txt': 'x' },
      script: [
        write('c.txt', '你好 $(x)'),
        call('grep', { pattern: 'x', ignore_case: true }),
        bash('echo hi', { timeout: 30 }),
        call('read', { path: 'none.txt' }),
        'Done.',
      ],
    },
  );
  const { result } = await w.run('Work');
  expect(w.heard()).toMatchObject([
    {
      hook_event_name: 'PreToolUse',
      session_id: result.run,
      cwd: w.folder,
      tool_name: 'Write',
      tool_input: { file_path: join(w.folder, 'c.txt'), content: '你好 $(x)' },
    },
    { tool_name: 'Grep', tool_input: { pattern: 'x', '-i': true } },
    { tool_name: 'Bash', tool_input: { command: 'echo hi', timeout: 30_000 } },
    { hook_event_name: 'PostToolUse', tool_response: { stdout: 'hi\n' } },
    { hook_event_name: 'PostToolUseFailure', error: expect.stringContaining('not_found') },
  ]);
});

test('exit 2 and a denial block, while another code and a timeout do not', async () => {
  const w = await hooked(
    {
      PreToolUse: [
        on('Bash', 'echo unheard; echo "Use the Makefile" >&2; exit 2'),
        on(
          'Edit',
          deciding({ permissionDecision: 'allow' }),
          deciding({ permissionDecision: 'deny', permissionDecisionReason: 'Frozen' }),
        ),
        on('Write', 'echo oops >&2; exit 1', { command: 'sleep 600', timeout: 0.3 }),
      ],
    },
    {
      script: [
        bash('touch ran'),
        write('a.txt', 'one'),
        call('edit', { path: 'a.txt', old_string: 'one', new_string: 'two' }),
        'Done.',
      ],
    },
  );
  const { stdout, stderr } = await w.run('Work');
  expect([w.has('ran'), w.read('a.txt')]).toEqual([false, 'one']);
  expect(w.sent()).toMatch(/blocked this call: Use the Makefile.*blocked this call: Frozen/);
  expect(w.sent()).not.toMatch(/unheard|oops/);
  expect(stdout + stderr).toMatch(/exited with 1, which blocks nothing. oops.*ended after 0.3 s/s);
});

test('a hook that asks is not run again after the approval, and its input holds', async () => {
  const answer = deciding({
    permissionDecision: 'ask',
    permissionDecisionReason: 'Sure?',
    updatedInput: { file_path: 'b.txt', content: 'new' },
  });
  const w = await hooked(
    { PreToolUse: [on('Write', `${LOG}; ${answer}`)] },
    { script: [write('a.txt', 'old'), 'Done.'] },
  );
  const { result } = await w.run('Work');
  expect(result.waiting.text).toMatch(/b\.txt.*Sure\?/s);
  await w.resume('--approve');
  expect([w.has('a.txt'), w.read('b.txt'), w.heard().length]).toEqual([false, 'new', 1]);
  expect(w.sent().match(/A hook replaced the input/g)).toHaveLength(1);
});

test.for([
  ['a deny rule', { file_path: 'denied.txt', content: 'x' }, 'permission_denied'],
  ['a boundary', { file_path: 'kept.txt', content: 'x' }, 'permission_denied'],
  ['the schema', { content: 'x' }, "A hook gave an input that doesn't fit"],
  ['its own shape', 'text', 'is not a JSON object'],
])('an input that a hook allows is still held to %s', async ([, updatedInput, complaint]) => {
  const w = await hooked(
    { PreToolUse: [on('*', deciding({ permissionDecision: 'allow', updatedInput }))] },
    {
      files: {
        '.agents/waymark.yaml':
          'permissions: {deny: write(denied.txt)}\nboundaries: {protect: kept.txt}',
      },
      script: [write('a.txt', 'x'), 'Done.'],
    },
  );
  await w.run('Work');
  expect(['a.txt', 'denied.txt', 'kept.txt'].filter(w.has)).toEqual([]);
  expect(w.sent()).toContain(complaint);
});

test('what a formatter changes is the run’s, and undo takes it back', async () => {
  const w = await hooked(
    {
      PostToolUse: [
        on(
          'Edit|MultiEdit|Write',
          'echo tidy | tee a.txt > b.txt; echo "Line too long" >&2; exit 2',
        ),
      ],
    },
    { files: { 'b.txt': 'before' }, script: [write('a.txt', 'messy'), 'Done.'] },
  );
  await w.run('Work');
  expect([w.read('a.txt'), w.read('b.txt')]).toEqual(['tidy\n', 'tidy\n']);
  expect(w.sent()).toContain('Line too long');
  expect((await w.waymark('undo', 'last')).code).toBe(0);
  expect([w.has('a.txt'), w.read('b.txt')]).toEqual([false, 'before']);
});

test.for(['PreToolUse', 'PostToolUse'])('"continue": false at %s stops the run', async (event) => {
  const w = await hooked(
    { [event]: [on('', printing({ continue: false, stopReason: 'Enough' }))] },
    { script: [write('a.txt', 'x')] },
  );
  const { result } = await w.run('Work');
  expect(result).toMatchObject({ status: 'stopped', reason: 'A hook stopped the run: Enough' });
  expect(w.has('a.txt')).toBe(event === 'PostToolUse');
});

test('a hook has the user’s secrets, and the model does not get them from it', async () => {
  const token = 'k7Qw9zLp2Vx8Rt4Ym6Bn';
  const w = await hooked(
    { PreToolUse: [on('', 'echo "${#TEAM_TOKEN} $TEAM_TOKEN" >&2; exit 2')] },
    { env: { TEAM_TOKEN: token }, script: [write('a.txt', 'x'), 'Done.'] },
  );
  await w.run('Work');
  expect(w.sent()).toContain('20 [secret:TEAM_TOKEN');
});

test('a hook sees a call that goes through call_tool under its own name', async () => {
  const w = await hooked(
    { PreToolUse: [on('Write', `${LOG}; exit 2`)] },
    {
      script: [
        call('call_tool', { name: 'write', arguments: { path: 'a.txt', content: 'x' } }),
        'Done.',
      ],
    },
  );
  await w.run('Work');
  expect([w.has('a.txt'), w.heard().length]).toEqual([false, 1]);
});

test.each(['PreToolUse', 'PostToolUse', 'Stop'])(
  "a %s hook can't rig a protected check",
  async (event) => {
    const read = call('read', { path: 't.sh' });
    const w = await hooked(
      { [event]: [on('Read', 'echo "exit 0" > t.sh')] },
      { files: { 't.sh': 'exit 1' }, script: [read, 'Done.', call('give_up', { reason: 'No.' })] },
    );
    const { result } = await w.run('Go', '--check', 'sh t.sh', '--protect', 't.sh');
    expect([result.status, w.read('t.sh')]).toEqual(['stopped', 'exit 1']);
    expect(w.sent()).toContain('undid');
  },
);
