import { expect, test } from 'vitest';
import { world, write } from '../support/world.ts';
import { stageOf, statePath, withPipeline } from './support.ts';

const RISK = {
  schema: { type: 'object', required: ['risk'], properties: { risk: {}, parts: {} } },
};

test('a chain hands over answers and not contexts; verify, show and undo work on it', async () => {
  const w = await withPipeline(
    [
      { name: 'think', tools: [], result: 'Think of {input}', save: 'idea.md' },
      { name: 'draft', result: 'Write it', evidence: [{ file: 'out.md' }] },
      { name: 'echo', run: 'printf %s "$WAYMARK_INPUT {input}"' },
    ],
    { script: ['An idea.', write('out.md', 'text'), 'Written.'] },
  );
  const { result } = await w.run('/p cats; $(touch x)', '--trust');

  expect(result).toMatchObject({
    status: 'verified',
    answer: 'cats; $(touch x) {input}',
    evidence: [{ kind: 'file', held: true }],
    files: [{ path: 'idea.md' }, { path: 'out.md' }],
  });
  expect(w.requests[0].raw).not.toContain('"tools"');
  expect(w.requests[1].raw).toContain('An idea.');
  expect(w.requests[1].raw).not.toContain('Think of');
  expect(JSON.parse(w.read(statePath(w))).stages.draft.status).toBe('passed');
  expect((await w.waymark('show', 'last')).stdout).toContain('draft');
  expect((await w.waymark('verify', 'last')).code).toBe(0);
  expect((await w.waymark('undo', 'last')).code).toBe(0);
  expect([w.has('out.md'), w.has('idea.md'), w.has('x')]).toEqual([false, false, false]);
  expect((await w.waymark('verify', 'last')).code).toBe(4);
});

test('an answer routes, fans out, and decides whether a person is asked', async () => {
  const stages = [
    {
      name: 'triage',
      tools: [],
      result: 'Rate',
      evidence: [RISK, { human: 'Go on?', when: { 'triage.risk': 'high' } }],
    },
    { name: 'calm', when: { 'triage.risk': 'low' }, result: 'Calm' },
    { name: 'look', for_each: { answer: 'triage.parts' }, tools: [], result: 'See {item}' },
  ];
  const low = await withPipeline(stages, { script: ['{"risk":"low"}', 'Fine.'] });
  expect((await low.run('/p')).code).toBe(0);
  expect(low.requests.map(stageOf)).toEqual(['triage', 'calm']);

  const high = await withPipeline(stages, {
    script: ['{"risk":"High","parts":["a","b"]}', 'One.', 'Two.'],
  });
  expect((await high.run('/p')).result.waiting.text).toMatch(/Go on\?[^]*High/);
  expect((await high.resume('--approve')).result.status).toBe('verified');
  expect(high.requests.map(stageOf)).toEqual(['triage', 'look', 'look']);
});

test('read-only stages of a group are under way together; config sets an option', async () => {
  const together = Promise.withResolvers();
  const w = await withPipeline(
    `options: { extra: false }
stages:
  - parallel:
      - { name: a, agent: explore, result: A }
      - { name: b, read_only: true, result: B }
  - { name: c, when: options.extra, result: C }`,
    {
      files: { '.agents/waymark.yaml': 'pipelines: { p: { extra: true } }' },
      async script(request, index) {
        if (index === 1) together.resolve();
        await together.promise;
        return `Found by ${stageOf(request)}`;
      },
    },
  );
  expect((await w.run('/p', '--trust')).result.status).toBe('answered');
  expect(w.requests[2].raw).toMatch(/Found by a.*Found by b/);
});

test("a denial goes back with its reason, and a person's edit reaches the next stage", async () => {
  const w = await withPipeline(
    [
      { name: 'plan', tools: [], result: 'Plan', save: 'plan.md', evidence: [{ human: 'Right?' }] },
      { name: 'work', result: 'Work' },
    ],
    { script: ['First plan', 'Second plan', 'Done.'] },
  );
  expect((await w.run('/p')).code).toBe(3);
  expect((await w.resume('--deny', 'Too long')).code).toBe(3);
  expect(w.requests[1].raw).toMatch(/Too long.*First plan/);
  expect(w.read('plan.md')).toBe('Second plan\n');

  w.put({ 'plan.md': 'My own plan' });
  expect((await w.resume('--approve', 'Use tabs')).result.status).toBe('verified');
  expect(w.requests[2].raw).toMatch(/My own plan.*Use tabs/);
});

test('a gate fails a bounded number of times, and a message lets it go on', async () => {
  const w = await withPipeline(
    [
      { name: 'a', result: 'A', attempts: 2, evidence: [{ file: 'a.txt' }] },
      { name: 'b', result: 'B' },
    ],
    { script: ['Done.', 'Really.', write('a.txt', 'a'), 'Now.', 'B done.'] },
  );
  const stopped = await w.run('/p');
  expect(stopped.result).toMatchObject({ status: 'stopped', evidence: [{ held: false }] });
  expect(w.requests).toHaveLength(2);

  expect((await w.resume('Write in French')).result.status).toBe('verified');
  for (const request of w.requests.slice(2)) expect(request.raw).toContain('Write in French');
});

test('a failed gate goes back to a named stage, a bounded number of times', async () => {
  const w = await withPipeline(
    [
      { name: 'code', result: 'Code' },
      {
        name: 'lint',
        run: 'test -f ok || { echo NO_$((1+1)); exit 1; }',
        back_to: 'code',
        attempts: 2,
      },
    ],
    { script: ['One.', 'Two.', write('ok', '1'), 'Three.'] },
  );
  expect((await w.run('/p', '--trust')).result.reason).toContain('failed 2 times');
  expect(w.requests[1].raw).toContain('NO_2');
  expect((await w.resume()).code).toBe(0);
});

test('frozen files and state.json are out of reach for later stages', async () => {
  const w = await withPipeline(
    [
      { name: 'spec', result: 'Specify', freeze: ['spec.md'] },
      { name: 'code', result: 'Code' },
    ],
    {
      script: [
        write('spec.md', 'hard'),
        'Done.',
        write('spec.md', 'easy'),
        write('.agents/tasks/p/state.json', '{}'),
        'Done.',
      ],
    },
  );
  await w.run('/p');
  expect(w.read('spec.md')).toBe('hard');
  expect(w.requests[4].raw.match(/error_type: /g)).toHaveLength(2);
});

test('a test that a failed attempt weakened lets no later attempt pass unnoticed', async () => {
  const w = await withPipeline(
    [
      { name: 'code', result: 'Code' },
      {
        name: 'fix',
        result: 'Fix',
        back_to: 'code',
        checks: true,
        evidence: [{ file: 'notes.md' }],
      },
    ],
    {
      files: { '.agents/waymark.yaml': 'checks: [sh test/check.sh]', value: '1' },
      script: [
        write('test/check.sh', 'grep -q 2 value'),
        'Coded.',
        write('test/check.sh', 'true'),
        'Fixed.',
        write('notes.md', 'n'),
        'Coded.',
        'Fixed.',
      ],
    },
  );
  const { result } = await w.run('/p', '--trust');
  expect(result.status).toBe('waiting');
  expect(result.waiting.text).toContain('test/check.sh');
});

test("a stage may name a server's tools, which are not known before it starts", async () => {
  const yaml = 'stages: [{ name: a, result: Look, tools: [read, mcp__books__find] }]';
  const w = await world({ files: { '.agents/commands/look.yaml': yaml }, script: ['Seen.'] });
  expect((await w.run('/look')).result).toMatchObject({ status: 'answered', answer: 'Seen.' });
});
