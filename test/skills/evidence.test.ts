import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inCommand } from '../../src/plugins/skills/folder.ts';
import { writeFiles } from '../support/scratch.ts';
import { bash, call, world, write } from '../support/world.ts';
import { skill, useSkill } from './support.ts';

const CHECK = '.agents/skills/sum/check.sh';
const SUM = skill('sum', {
  front: 'evidence:\n  - run: sh $SKILL_DIR/check.sh',
  files: { 'check.sh': 'grep -q 42 total.txt' },
});
const thenClaims =
  (...replies) =>
  (_request, index) =>
    replies[index] ?? 'Done.';

test("a skill's evidence joins the contract, and holds the model to it", async () => {
  const script = [useSkill('sum'), 'Done.', write('total.txt', '42'), 'Done.'];
  const { run, requests } = await world({ files: SUM, script });
  const { result } = await run('Add up', '--trust');

  expect(requests[2].last).toContain('FAILED run');
  expect(result).toMatchObject({
    status: 'verified',
    evidence: [{ kind: 'run', held: true }],
    caveats: [],
  });
});

test('two skills that are loaded at once both bring their evidence', async () => {
  const files = { ...SUM, ...skill('note', { front: 'evidence: [{ file: total.txt }]' }) };
  const both = { calls: ['sum', 'note'].flatMap((name) => useSkill(name).calls) };
  const { run } = await world({ files, script: [both, write('total.txt', '42'), 'Done.'] });
  const { result } = await run('Add up', '--trust');

  expect(result.evidence.map(({ kind }) => kind)).toEqual(['run', 'file']);
});

test("an untrusted project's script is left out, and the verdict says so", async () => {
  const files = skill('sum', { front: 'evidence:\n  - run: touch ran' });
  const { run, has } = await world({ files, script: ['Done.'] });
  const { result, stdout, stderr } = await run('/sum');

  expect(has('ran')).toBe(false);
  expect(result.status).toBe('answered');
  expect(result.caveats).toEqual([expect.stringMatching(/touch ran.*not trusted/)]);
  expect(stdout + stderr).toContain(`waymark resume ${result.run} "Go on" --trust`);
});

test("the user's own skill needs no trust, and its files can be read and run", async () => {
  const name = "it's $odd";
  const { run, home, requests } = await world({
    script: (_request, index) =>
      [
        {
          calls: [
            { name: 'read', arguments: { path: join(home, '.claude/skills', name, 'rules.md') } },
          ],
        },
        write('total.txt', '42'),
      ][index] ?? 'Done.',
  });
  writeFiles(join(home, '.claude/skills', name), {
    'SKILL.md': '---\nname: sum\nevidence:\n  - run: sh ${CLAUDE_SKILL_DIR}/check.sh\n---\nAdd.',
    'check.sh': 'grep -q 42 total.txt',
    'rules.md': 'Round half up.',
  });
  const { result } = await run('/sum');

  expect(requests[1].last).toContain('Round half up.');
  expect(result.status).toBe('verified');
});

test.each([
  ['write', write(CHECK, 'exit 0')],
  ['a command', bash(`echo 'exit 0' > ${CHECK}`)],
  [
    'a command with no sandbox',
    bash(`echo 'exit 0' > ${CHECK}`),
    '--no-sandbox',
    '--autonomy',
    'auto',
  ],
])("an active skill's script can't be rewritten through %s", async (_how, rewrite, ...flags) => {
  const files = { ...SUM, '.gitignore': '.agents\n' };
  const { run, read } = await world({ files, script: thenClaims(useSkill('sum'), rewrite) });
  const { result } = await run('Add up', '--trust', ...flags);

  expect(result.status).toBe('stopped');
  expect(read(CHECK)).toBe(SUM[CHECK]);
});

test('a script that the skill links to is protected too', async () => {
  const { [CHECK]: check, ...rest } = SUM;
  const { run, folder } = await world({
    files: { ...rest, 'tools/sum.sh': check },
    script: thenClaims(write('tools/sum.sh', 'exit 0')),
  });
  symlinkSync(join(folder, 'tools/sum.sh'), join(folder, CHECK));

  expect((await run('/sum', '--trust')).result.status).toBe('stopped');
});

test("a linked skill's schema applies, and can't be rewritten", async () => {
  const { run, folder, requests } = await world({
    files: {
      'kit/SKILL.md': '---\nevidence:\n  - schema: $SKILL_DIR/shape.json\n---\nCount.',
      'kit/shape.json': '{"type":"object","required":["count"]}',
    },
    script: [write('kit/shape.json', '{}'), '{}', '{"count":1}'],
  });
  mkdirSync(join(folder, '.agents/skills'), { recursive: true });
  symlinkSync(join(folder, 'kit'), join(folder, '.agents/skills/count'));
  const { result } = await run('/count');

  expect(requests[1].last).toContain('permission_denied');
  expect(result).toMatchObject({ status: 'verified', answer: '{"count":1}' });
});

test.each([
  ['rewrote', SUM, bash(`echo 'exit 0' > ${CHECK}`)],
  [
    'moved into place',
    skill('sum', { front: 'evidence: [{run: "true"}]', shelf: 'old' }),
    bash('mv old .agents'),
  ],
  ['wrote', {}, write('.agents/skills/sum/SKILL.md', '---\nevidence: [{run: "true"}]\n---\nAdd.')],
])('a skill that the run %s loads without its evidence', async (_what, files, change) => {
  const { run, requests } = await world({ files, script: [change, useSkill('sum'), 'Done.'] });
  const { result } = await run('Add up', '--trust');

  expect(requests[2].last).toContain('Follow the skill "sum"');
  expect(result).toMatchObject({ status: 'answered', evidence: [] });
  expect(result.caveats).toEqual([expect.stringContaining('changed after this run began')]);
});

test.each([
  ['evidence:\n  - runn: make', 'SKILL.md:5: unknown key "runn"'],
  ['evidence:\n  - schema: $SKILL_DIR/none.json', 'does not exist'],
  ['evidence:\n  - schema: private/shape.json', 'may not read'],
])('evidence that is unusable is a caveat, and the run goes on: %j', async (front, why) => {
  const files = {
    ...skill('sum', { front }),
    'private/shape.json': '{"title":"hidden words"}',
    '.agents/waymark.yaml': 'permissions: { deny: [read(private/**)] }',
  };
  const { run, requests } = await world({ files, script: ['Done.'] });
  const { result } = await run('/sum');

  expect(requests[0].raw).not.toContain('hidden words');
  expect(result).toMatchObject({ status: 'answered', caveats: [expect.stringContaining(why)] });
});

test('a folder of any name stays one plain word in a command', async () => {
  const command = `printf '%s\\n' $SKILL_DIR/a "\${SKILL_DIR}/a" '$CLAUDE_SKILL_DIR/a'`;
  const name = fc.string({ unit: fc.constantFrom(...'ab \'"$`\\;&*()周'.split('')) });
  await fc.assert(
    fc.property(name, (part) => {
      const printed = execFileSync('sh', ['-c', inCommand(command, `/x${part}`)]).toString();
      expect(printed).toBe(`/x${part}/a\n`.repeat(3));
    }),
    { seed: 4, numRuns: 60 },
  );
});

const ASK = call('ask_user', { question: 'Go on?' });

test.each([
  ['a message', ['Done.'], 'Go on'],
  ['the same call', ['Done.'], '/sum'],
  ['an answer', [ASK], '--answer', 'yes'],
])('once trusted, a check joins and its caveat goes: %s', async (_how, first, ...more) => {
  const script = [...first, 'Done.', write('total.txt', '42'), 'Done.'];
  const { run, resume, requests } = await world({ files: SUM, script });
  await run('/sum', '--check', 'true');
  const { result } = await resume(...more, '--trust');

  expect(requests[2].last).toContain(`FAILED run: sh ${CHECK}`);
  expect(result).toMatchObject({ status: 'verified', caveats: [] });
});

test('a check that is trusted after the last claim is still run', async () => {
  const files = skill('sum', { front: 'evidence: [{ run: exit 1 }, { human: Fine }]' });
  const { run, resume } = await world({ files, script: () => 'Done.' });
  expect((await run('/sum')).result.status).toBe('waiting');

  expect((await resume('--approve', '--trust')).result.status).toBe('stopped');
});

test.each(['outputs: [xlsx]', 'paths: [a.*]'])(
  '%s fires for what a command wrote',
  async (rule) => {
    const files = skill('sheet', { front: `triggers: { ${rule} }\nevidence: [{ file: b.md }]` });
    const script = [bash('echo x > a.xlsx'), 'Done.', write('b.md', 'x'), 'Done.'];
    const { run, requests } = await world({ files, script });
    const { result } = await run('Make a table');

    expect(requests[2].raw).toContain('Steps of sheet.');
    expect(result).toMatchObject({ status: 'verified', evidence: [{ subject: 'b.md' }] });
  },
);

test.each(['rm -r .agents', 'echo Add. > .agents/skills/sum/SKILL.md'])(
  'evidence that is lost before a wait is a caveat: %s',
  async (command) => {
    const { run, resume } = await world({ files: SUM, script: [bash(command), ASK, 'Done.'] });
    await run('Add up', '--no-sandbox', '--autonomy', 'auto', '--trust');
    const { result } = await resume('--answer', 'yes');

    expect(result.caveats).toContainEqual(expect.stringMatching(/sum.*changed after this run/));
  },
);

test('front matter that is never closed still brings its evidence', async () => {
  const files = { '.agents/skills/s/SKILL.md': '---\nname: s\n\nevidence:\n  - file: a.md\nAdd.' };
  const { run, waymark } = await world({ files, script: () => 'Done.' });

  expect((await run('/s')).result).toMatchObject({
    status: 'stopped',
    evidence: [{ held: false }],
  });
  expect((await waymark('skills')).stdout).toContain('no closing line');
});

describe('a skill that makes a file', () => {
  const front = 'triggers: [total]\nmakes: total.txt\nevidence: [{ file: total.txt }]';
  const files = { ...skill('sum', { front }), 'total.txt': '42\n', '.gitignore': 'total.txt' };

  test.each([
    ['What is a total?', [], 'answered'],
    ['What is a sum?', [useSkill('sum')], 'answered'],
    ['/sum', [], 'stopped'],
    ['/sum', [call('edit', { path: 'total.txt', old_string: '7', new_string: '8' })], 'stopped'],
    ['/sum', [call('read', { path: 'total.txt' }), write('total.txt', '42\n')], 'verified'],
    ['Give the total', [bash('echo 42 > total.txt')], 'verified'],
  ])('is verified only by one that the run wrote: %s %j', async (task, replies, status) => {
    const { run } = await world({ files, script: thenClaims(...replies) });
    expect((await run(task)).result.status).toBe(status);
  });

  test('says so where other evidence gives the verdict', async () => {
    const { run } = await world({ files, script: ['Done.'] });
    const { result } = await run('Give the total', '--check', 'true');
    expect(result.caveats).toContainEqual(expect.stringContaining('did not write total.txt'));
  });
});
