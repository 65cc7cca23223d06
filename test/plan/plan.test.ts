import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { talk } from '../session/support.ts';
import { bash, call, write } from '../support/world.ts';
import { drafts, FOLDER, planning, STEPS, TASK, WORK } from './support.ts';

const edit = (name, from, to) =>
  call('edit', { path: `${FOLDER}/${name}`, old_string: from, new_string: to });

test('an interview, an approval, and work that starts from the files alone', async () => {
  const question = call('ask_user', { question: 'Which language?' });
  const w = await planning({ script: [question, ...drafts(), ...WORK] });
  expect((await w.plan()).result.waiting.text).toBe('Which language?');
  const proposed = await w.resume('--answer', 'My grandmother spoke Welsh');
  expect(proposed.code).toBe(3);
  expect(proposed.result.waiting.text).toContain('  - run: test -f hello.txt');
  expect(w.has('hello.txt')).toBe(false);

  const { code, result } = await w.resume('--approve');
  expect([code, result.status]).toEqual([0, 'verified']);
  expect(result.run).not.toBe(proposed.result.run);
  expect(w.requests[3].raw).toContain('Write hello.txt, in Welsh.');
  expect(w.read(`${FOLDER}/task.yaml`)).toMatch(/Which language\?\n +User: My grandmother spoke/);
  expect(w.requests[3].raw).toContain('My grandmother spoke Welsh');
  expect(w.requests[3].raw).not.toMatch(/Planned\.|you plan the task/);

  const again = await w.waymark('resume', proposed.result.run, '--json');
  expect(again.result.run).toBe(result.run);
  expect(w.requests).toHaveLength(5);
});

test.each(['', 'constraints:\n', 'constraints: Be kind\n', 'constraints: [Be kind] # mine\n'])(
  "the user's words outlast a planner that writes %j again",
  async (constraints) => {
    const task = `# Greeting\n${constraints}${TASK}`;
    const question = call('ask_user', { question: 'Who reads it?' });
    const w = await planning({ script: [question, ...drafts(task), ...drafts(task), ...WORK] });
    await w.plan();
    await w.resume('--answer', '奶奶: "#1"\n- 和爷爷');
    await w.resume('--deny', 'No emoji');
    expect((await w.resume('--approve')).result.status).toBe('verified');
    expect(w.requests[5].last).toMatch(/Greet the reader[^]*奶奶: "#1"\s+- 和爷爷[^]*No emoji/);
    expect(w.requests[5].last.includes('- Be kind')).toBe(constraints.includes('kind'));
    expect(w.read(`${FOLDER}/task.yaml`).match(/# Greeting|Who reads/g)).toHaveLength(2);
  },
);

test('nothing but the two files can be written, by a tool, a command or a subagent', async () => {
  const attempts = [
    write('a.txt', 'x'),
    write(`${FOLDER}/progress.md`, 'x'),
    call('delegate', { tasks: [{ agent: 'worker', task: 'Write the plan' }] }),
    write(`${FOLDER}/plan.md`, 'x'),
    'I could not.',
    bash(`mkdir -p ${FOLDER}; echo x > ${FOLDER}/plan.md; touch b.txt`),
  ];
  const w = await planning({ script: [...attempts, call('give_up', { reason: 'Enough' })] });
  expect((await w.plan('--autonomy', 'auto')).result).toMatchObject({
    status: 'stopped',
    files: [],
  });
  for (const path of ['a.txt', 'b.txt', `${FOLDER}/progress.md`, `${FOLDER}/plan.md`])
    expect(w.has(path), path).toBe(false);
});

test('a link in the place of a file opens nothing else', async () => {
  const w = await planning({
    files: { 'a.txt': 'mine' },
    script: [
      call('ask_user', { question: 'Ready?' }),
      call('read', { path: 'a.txt' }),
      write(`${FOLDER}/plan.md`, 'x'),
      call('give_up', { reason: 'Enough' }),
    ],
  });
  await w.plan();
  mkdirSync(join(w.folder, FOLDER), { recursive: true });
  symlinkSync(join(w.folder, 'a.txt'), join(w.folder, FOLDER, 'plan.md'));
  await w.resume('--answer', 'Yes');
  expect(w.read('a.txt')).toBe('mine');
});

test("faults go back to the planner, and the user's checks neither run nor verify", async () => {
  const whole = `${TASK}  - run: touch ran\nconstraints: [Be kind]\nboundaries: { protect: [old] }\n`;
  const w = await planning({
    script: ['Planned.', ...drafts('result: x\nevidance: []\n'), ...drafts(), ...drafts(whole)],
  });
  await w.plan('--check', 'touch ran', '--constraint', 'Be kind', '--protect', 'old');
  expect(w.requests[0].last).toContain('After the planned work, Waymark checks that');
  expect(w.requests[1].last).toContain('task.yaml does not exist');
  expect(w.requests[3].last).toMatch(/task\.yaml:2: .*Did you mean "evidence"/);
  expect(w.requests[5].last).toMatch(/run: touch ran\n.*Be kind\n.*protect: old/);

  const { result, stderr } = await w.resume('--approve', '--no-start');
  expect(result).toMatchObject({ status: 'answered', evidence: [] });
  expect(stderr).toContain('waymark goal --name greet');
  expect((await w.resume()).result.run).toBe(result.run);
  expect(w.has('ran')).toBe(false);
  expect((await w.waymark('verify', 'last')).code).toBe(4);
});

test('the approval shows commands whole, wider rights, the limits and open points', async () => {
  const command = `echo ${'long '.repeat(300)}end`;
  const task = `result: "Greet.\\nOpen points:"
evidence: [{ run: "${command}", cwd: sub }]
boundaries: { write: [../**], network: [a.example, b.example], env: [DB_PASSWORD] }
stop: { steps: 9000 }`;
  const w = await planning({ script: drafts(task, `${STEPS}2. Sign it [OPEN: by whom?]\n`) });
  const { text } = (await w.plan('--network', 'a.example', '--max-steps', '7')).result.waiting;
  expect(text).toContain(`run: ${command}  (cwd: sub)`);
  expect(text).toContain(
    'gave:\n  - reach the host b.example\n  - read the secret DB_PASSWORD\n  - change ../**\n',
  );
  expect(text).toContain('  - 7 steps');
  expect(text.match(/^Open points:\n.*/gm)).toEqual([
    'Open points:\n  - 2. Sign it [OPEN: by whom?]',
  ]);
});

test('a denial goes back, an edit voids an approval, and a remark reaches the work', async () => {
  const w = await planning({
    script: [...drafts(), edit('plan.md', 'Welsh', 'Breton'), 'Changed.', ...WORK],
  });
  await w.plan();
  expect((await w.resume('--deny', 'Make it Breton')).code).toBe(3);
  expect(w.requests[2].last).toContain('Make it Breton');

  w.put({ [`${FOLDER}/task.yaml`]: `\uFEFF${TASK}  - run: echo 你好\n`.replaceAll('\n', '\r\n') });
  const stale = await w.resume('--approve', 'Be brief');
  expect(stale.result.waiting.text).toContain('run: echo 你好');
  expect((await w.resume('--approve', 'No emoji')).result.status).toBe('verified');
  expect(w.requests[4].raw).toMatch(/Be brief.*No emoji/);
  expect(w.requests[4].raw).not.toContain('Make it Breton');
});

test('a crash between the approval and the work starts it once, from the approved files', async () => {
  const w = await planning({ script: [...drafts(), ...WORK, ...WORK] });
  const { run } = (await w.plan()).result;
  const work = (await w.resume('--approve')).result.run;
  const store = new DatabaseSync(join(w.home, '.waymark', 'journal.db'));
  for (const table of ['events', 'runs'])
    store.prepare(`DELETE FROM ${table} WHERE run = ?`).run(work);
  store.close();

  w.put({ [`${FOLDER}/plan.md`]: 'Something else' });
  const refused = await w.waymark('resume', run);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('changed since')]);
  w.put({ [`${FOLDER}/plan.md`]: STEPS });
  await Promise.all([w.waymark('resume', run), w.waymark('resume', run)]);
  expect((await w.runs()).map((one) => one.run)).toEqual([work, run]);
});

test("a task file's write boundary can't be left out", async () => {
  const bounded = `${TASK}boundaries: { write: [hello.txt] }`;
  const w = await planning({
    files: { 't.yaml': bounded },
    script: [...drafts(), ...drafts(bounded)],
  });
  expect((await w.plan('--task', 't.yaml')).code).toBe(3);
  expect(w.requests[2].last).toContain('boundaries.write: ["hello.txt"]');
});

test('a template must be filled', async () => {
  const w = await planning({
    files: { 'spec.md': '\uFEFF# 需求：{{名称}}\r\n\r\n## Risks\r\n\r\n[List the risks]\r\n' },
    script: [
      ...drafts(TASK, '# 需求：问候\n\n[List the risks]\n'),
      ...drafts(TASK, '# 需求：问候\n\n## Risks\n\n[OPEN: any?]\n'),
    ],
  });
  expect((await w.plan('--template', 'spec.md')).code).toBe(3);
  expect(w.requests[0].raw).toContain('[List the risks]');
  expect(w.requests[2].last).toMatch(/heading "Risks".*\n.*placeholder \[List the risks\]/);
});

test.each([
  [['--template', 'none.md'], 'none.md does not exist'],
  [['--name', '../up'], '--name'],
  [['--name', 'taken'], 'already'],
])('%s is refused before anything is stored', async (flags, message) => {
  const w = await planning({ files: { '.agents/tasks/taken/task.yaml': TASK } });
  const { code, stderr } = await w.waymark('plan', 'Greet', ...flags, ...w.modelFlags);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(existsSync(join(w.home, '.waymark', 'journal.db'))).toBe(false);
});

test('/plan keeps what was said before it, and goes on to the work', async () => {
  const task = `${TASK}constraints: [Be kind]\n`;
  const w = await talk({
    script: ['I suggest a text file.', ...drafts(task), ...WORK, 'You are welcome.'],
    replies: [{ approve: true }],
  });
  await w.say('The readers are Welsh');
  await w.say('/constraint Be kind');
  await w.say('/plan greet');
  expect(w.errors).toEqual([]);
  for (const words of ['The readers are Welsh', 'I suggest a text file.', 'Be kind'])
    expect(w.requests[1].raw).toContain(words);
  expect(w.requests[3].raw).toContain('User: The readers are Welsh');
  expect(w.statuses()).toEqual(['answered', 'verified']);
  expect(w.session.standing.run).toBe(w.results[1].run);
});

test('a plan whose work could not start is sent back, under any write boundary', async () => {
  const w = await planning({
    files: { '.agents/waymark.yaml': 'boundaries: { write: [src/**] }' },
    script: [
      ...drafts('result: x\nevidence: [{ schema: none.json }]'),
      ...drafts('result: x\nstop: { cost: 2 }'),
      ...drafts('result: x\nboundaries: { write: ["**"] }'),
    ],
  });
  const { text } = (await w.plan('--max-time', '1h')).result.waiting;
  expect(w.requests[2].last).toContain('none.json');
  expect(w.requests[4].last).toContain('leave out stop.cost');
  expect(text).toMatch(/gave:\n {2}- change \*\*\nNo evidence:[^]*3000 steps, or 1h$/);
});
