import { describe, expect, test } from 'vitest';
import { bash, call, MODELS, world, write } from '../support/world.ts';

describe.each(Object.entries(MODELS))('over the %s format', (format, model) => {
  test('each slip gets a short correction, and the next request is still valid', async () => {
    const slips = [
      [call('read', '{"path": '), format === 'gemini' ? 'unknown_tool' : 'invalid_arguments'],
      [call('write', { path: 'a' }), 'Missing "content"'],
      [call('read', { path: 7 }), 'path:'],
      [bash('ls', { cwd: 'src' }), 'no argument "cwd"'],
      [call('no such.tool', {}), 'unknown_tool'],
      [call('', {}), 'names no tool'],
      ['', 'reply was empty'],
      [{ reasoning: 'Hmm.' }, 'reply was empty'],
    ];
    const { run, requests } = await world({
      model,
      script: [...slips.map(([slip]) => slip), 'Done.'],
    });

    expect((await run('Work')).result).toMatchObject({ status: 'answered', answer: 'Done.' });
    for (const [index, [, correction]] of slips.entries()) {
      expect(requests[index + 1].last).toContain(correction);
      expect(requests[index + 1].last.length).toBeLessThan(600);
    }
  });

  test('a call that was cut off, or whose stream broke, never runs', async () => {
    const script = [
      { ...write('cut', 'x'), finish: 'length' },
      { ...write('broken', 'x'), breakStream: true },
      'Done.',
    ];
    const { run, has, requests } = await world({ model, script });

    expect((await run('Work')).code).toBe(0);
    expect([has('cut'), has('broken')]).toEqual([false, false]);
    expect(requests[2].raw).toBe(requests[1].raw);
  });
});

test('an answer that was cut off is no claim, and is joined with its rest', async () => {
  const { run } = await world({
    script: [{ text: 'The first ha', finish: 'length' }, 'lf and the second.'],
  });
  expect((await run('Tell')).result.answer).toBe('The first half and the second.');
});

test('a failure says what, where, whether to retry and what to do', async () => {
  const { run, requests } = await world({
    script: [call('read', { path: 'missing.txt' }), 'Done.'],
  });
  await run('Read');
  expect(requests[1].last).toMatch(
    /^error_type: not_found\nwhere: read.*\nretryable: false\nsuggestion: .+\nmessage: .*missing/,
  );
});

test('calls of one reply see the writes before them, and answer in order', async () => {
  const read = call('read', { path: 'a' });
  const steps = [read, bash('sleep 0.2; echo two > a'), read, read, write('a', 'three'), read];
  const script = [{ calls: steps.flatMap(({ calls }) => calls) }, 'Done.'];
  const { run, requests } = await world({ files: { a: 'one' }, script });

  await run('Work');

  const results = requests[1].messages.filter(({ role }) => role === 'tool');
  const words = results.map(({ text }) => /\t(\w+)/.exec(text)?.[1]);
  expect(words).toEqual(['one', undefined, 'two', 'two', undefined, 'three']);
});

test('a server that gives every call the same id is still sent a valid history', async () => {
  const same = (n) => ({
    calls: [0, 1].map((k) => ({
      id: 'x',
      name: 'bash',
      arguments: { command: `echo ${n}${k} >> a` },
    })),
  });
  const { run, read } = await world({
    model: MODELS.messages,
    script: [same(1), same(2), 'Done.'],
  });
  await run('Work');
  expect(read('a')).toBe('10\n11\n20\n21\n');
});

test('a number in quotes and a null option are forgiven', async () => {
  const script = [call('read', { path: 'a', offset: '2', limit: null }), 'Done.'];
  const { run, requests } = await world({ files: { a: 'one\ntwo\n' }, script });
  await run('Read');
  expect(requests[1].last).toBe('2\ttwo');
});

test('the text protocol drives the same loop', async () => {
  const script = [
    '```json\n{"tool": "write", "arguments": {"path": "a", "content": "x"}}\n```',
    'Done.',
  ];
  const { run, requests } = await world({ script });
  expect((await run('Work', '--tool-calls', 'text', '--check', 'test -f a')).result.status).toBe(
    'verified',
  );
  expect(requests[0].body.tools).toBeUndefined();
});

test('the fallback model takes over when retries run out', async () => {
  const busy = { error: { status: 503, headers: { 'retry-after-ms': '1' } } };
  const { run, put } = await world({
    script: ({ model }) => (model === 'spare' ? 'Spare here.' : busy),
  });
  put({ '../home/.waymark/config.yaml': 'fallback: compatible/spare' });
  const { result, stderr } = await run('Hi');
  expect(result.answer).toBe('Spare here.');
  expect(stderr).toContain('compatible/spare');
});
