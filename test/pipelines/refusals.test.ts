import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { world } from '../support/world.ts';
import { statePath, withPipeline } from './support.ts';

const FIRST = 'stages:\n  - { name: one, run: touch ran }\n  - name: two\n';

test.each([
  ['    reslt: Go', 'Did you mean "result"'],
  ['    agent: planer\n    result: Go', 'Did you mean "planner"'],
  ['    back_to: on\n    result: Go', 'Did you mean "one"'],
  ['    when: three.risk\n    result: Go', 'no earlier stage'],
  ['    evidence: [{ fil: x }]\n    result: Go', 'Did you mean "file"'],
  ['    evidence: [{ schema: no.json }]\n    result: Go', 'does not exist'],
  ['    tools: [raed]\n    result: Go', 'Did you mean "read"'],
  ['    result: Go\n    run: ls', 'a program alone'],
])('%j is refused before the first stage', async (lines, advice) => {
  const w = await withPipeline(FIRST + lines);
  const { code, stderr } = await w.run('/p', '--trust');
  expect([code, w.has('ran')]).toEqual([2, false]);
  expect(stderr).toContain('p.yaml:4:');
  expect(stderr).toContain(advice);
});

test('pipelines are listed and suggested, and a prompt command overrides a built-in one', async () => {
  const w = await world({
    files: { '.agents/commands/bad.yaml': 'stages: []' },
    script: ['Mine.'],
  });
  const { result } = await w.waymark('skills', '--json');
  expect(result.pipelines).toContainEqual(expect.objectContaining({ name: 'actions' }));
  expect(result.problems).toEqual([
    expect.objectContaining({ message: expect.stringMatching(/bad.yaml:1/) }),
  ]);
  expect((await w.run('/actoins x')).stderr).toContain('Did you mean /actions?');
  expect((await w.run('/actions')).stderr).toContain('/actions FOLDER');

  w.put({ '.agents/commands/actions.md': 'My own way.' });
  expect((await w.run('/actions')).result.answer).toBe('Mine.');
});

test("an untrusted project's pipeline asks before it runs or widens anything", async () => {
  const w = await withPipeline([
    { name: 'one', run: 'touch ran', boundaries: { env: ['DB_PASSWORD'], write: ['ran', '../x'] } },
  ]);
  expect((await w.run('/p')).result.waiting.text).toMatch(/touch ran[^]*DB_PASSWORD[^]*\.\.\/x/);
  expect([(await w.resume('--deny')).code, w.has('ran')]).toEqual([4, false]);

  await w.run('/p');
  expect([(await w.resume('--approve')).code, w.has('ran')]).toEqual([0, true]);
});

test('programs alone need no model', async () => {
  const closed = 'http://127.0.0.1:1';
  const w = await withPipeline([{ name: 'one', run: 'echo 1 > a', evidence: [{ file: 'a' }] }], {
    env: { WAYMARK_API_KEY: '', OLLAMA_HOST: closed, LLAMA_CPP_HOST: closed },
  });
  const { result, stderr } = await w.waymark('run', '/p', '--trust', '--json');
  expect(result?.status, stderr).toBe('verified');
});

test("an untrusted project's checks are no gate until they are approved", async () => {
  const w = await withPipeline([{ name: 'one', result: 'Go', checks: true }], {
    files: { '.agents/waymark.yaml': 'checks: [touch ran]' },
  });
  expect((await w.run('/p')).result.waiting.text).toContain('touch ran');
  expect(w.has('ran')).toBe(false);
});

test('a pipeline saves and reads nothing that the run may not', async () => {
  const saver = await withPipeline([{ name: 's', tools: [], result: 'Go', save: 'a.md' }], {
    script: ['Text.'],
  });
  const { result } = await saver.run('/p', '--protect', 'a.md');
  expect([result.status, saver.has('a.md')]).toEqual(['stopped', false]);

  const reader = await withPipeline([{ name: 's', for_each: 'hr', result: 'Go' }], {
    files: { 'hr/pay.txt': '1', '.agents/waymark.yaml': 'permissions: { deny: ["read(hr/**)"] }' },
  });
  expect((await reader.run('/p')).result.reason).toContain('may not read hr/pay.txt');
});

test('from a subfolder, with piped material, a stage gets both its folder and the material', async () => {
  const w = await withPipeline([{ name: 's', tools: [], result: 'Go', save: '{folder}/a.md' }], {
    files: { 'sub/x': '' },
    script: ['Text.'],
  });
  execFileSync('git', ['init', '-q'], { cwd: w.folder });
  const options = { cwd: join(w.folder, 'sub'), input: 'PIPED WORDS' };
  expect((await w.start(['run', '/p', ...w.modelFlags], options).done).code).toBe(0);
  expect(w.requests[0].raw).toContain('PIPED WORDS');
  expect(w.read(statePath(w).replace('state.json', 'a.md'))).toBe('Text.\n');
});

test("an untrusted project's config sets no option", async () => {
  const w = await withPipeline(
    'options: { more: false }\nstages: [{ name: a, result: A }, { name: b, result: B, when: options.more }]',
    {
      files: { '.agents/waymark.yaml': 'pipelines: { p: { more: true } }' },
      script: () => 'Done.',
    },
  );
  const { code, stdout, stderr } = await w.run('/p');
  expect([code, w.requests.length]).toEqual([0, 1]);
  expect(stdout + stderr).toContain('pipelines');
});

test("a stage's variables are open to that stage alone", async () => {
  const look = (file) => `echo "\${DB_PASSWORD:+set}" > ${file}`;
  const w = await withPipeline(
    [
      { name: 'one', run: look('one'), boundaries: { env: ['DB_PASSWORD'] } },
      { name: 'two', run: look('two') },
    ],
    { env: { DB_PASSWORD: 'k3y-of-the-test-7731' } },
  );
  await w.run('/p', '--trust');
  expect([w.read('one'), w.read('two')]).toEqual(['set\n', '\n']);
});
