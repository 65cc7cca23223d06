import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shell as plugin } from '../../src/plugins/shell/index.ts';
import { world } from './support.ts';

async function bash() {
  const tools = [];
  await plugin({ tool: (tool) => tools.push(tool), listen() {}, beforeAsk() {} });
  const { shell, cwd } = world();
  const shown = [];
  const signal = new AbortController().signal;
  const context = {
    shell,
    cwd,
    signal,
    recall: () => true,
    show: (progress) => shown.push(progress),
  };
  return { tool: tools[0], shown, call: async (input) => tools[0].run(input, context) };
}

test('returns the output, or says that there was none', async () => {
  const { call, tool } = await bash();
  expect(await call({ command: 'echo hi' })).toBe('hi\n');
  expect(await call({ command: 'true' })).toBe('(no output)');
  expect(tool.touches({ command: 'ls' })).toEqual([{ kind: 'exec', target: 'ls' }]);
});

test('a failure holds the exit code, the output and the file', async () => {
  const { call } = await bash();
  const error = await call({ command: 'seq 50000; exit 4' }).catch((thrown) => thrown);
  expect(error.type).toBe('command_failed');
  const [, file] = /^Exit code 4\.\n1\n[^]*50000\n\[More .* in (.*)\]$/.exec(error.message);
  expect(readFileSync(file, 'utf8')).toContain('\n25000\n');
});

test('a time-out holds the output so far, which was shown as it came', async () => {
  const { call, shown } = await bash();
  await expect(call({ command: 'echo working; sleep 60', timeout: 1 })).rejects.toMatchObject({
    type: 'timeout',
    message: 'Ended after 1 s, with exit code 143.\nworking\n',
  });
  expect(shown).toEqual([{ type: 'output', text: 'working\n' }]);
});

test('a background job gives its pid and file', async () => {
  const { call } = await bash();
  const reply = await call({ command: 'echo $$; sleep 60', background: true });
  const [, pid, file] = /pid (\d+).* goes to (.*)/.exec(reply);
  await expect.poll(() => readFileSync(file, 'utf8'), { timeout: 10_000 }).toBe(`${pid}\n`);
});

test('refuses an empty command and a timeout of zero', async () => {
  const { call } = await bash();
  await expect(call({ command: ' ' })).rejects.toThrow('empty');
  await expect(call({ command: 'true', timeout: 0 })).rejects.toThrow('above 0');
});
