import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { adviceFor } from '../../src/operations/locate/advice.ts';
import { placeByRules } from '../../src/operations/locate/rules.ts';
import { world } from '../support/world.ts';
import { NO_FACTS, score } from './labelled.ts';

const locate = async (w, ...args) => (await w.waymark('locate', '--json', ...args)).result;
const skill = (name, description, more = '') => ({
  [`.agents/skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: ${description}\n${more}---\nSteps.`,
});
const notes = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`meetings/${n}.md`, 'Notes']));
const NPM = { 'package.json': '{"scripts": {"test": "node --test"}}' };

test.each([
  ['什么是 OKR？', { context: 'C0', task: 'question', autonomy: 'auto' }],
  ['turn these notes into action items', { context: 'C1', task: 'material', autonomy: 'auto' }],
  ['分别阅读三个模块', { task: 'parallel', autonomy: 'auto' }],
  ['compute the KPIs from this sheet', { context: 'C1', task: 'program' }],
  ['change the production script', { task: 'spec', autonomy: 'step' }],
  ['rename 3000 photos by date', { task: 'program', autonomy: 'step' }],
  ['把这些图片都转成 webp', { task: 'program' }],
  ['这六份合同各看一遍，最后汇总风险', { task: 'parallel' }],
  ['写初稿、审校、排版，每一步都要我确认', { task: 'staged', autonomy: 'step' }],
  ['write a novel, a chapter a day', { task: 'long' }],
  ['How do I drop a production table?', { task: 'question' }],
])('the rules place "%s"', (task, placement) => {
  expect(placeByRules(task, NO_FACTS)).toMatchObject(placement);
});

test('the rules keep their accuracy on the half that they were not tuned on', () => {
  const { total, right } = score('held-out');
  expect(right.task / total).toBeGreaterThan(0.8);
  expect(right.all / total).toBeGreaterThan(0.7);
});

test('the rules keep their accuracy on everyday wordings', () => {
  expect(score('everyday').right.all).toBeGreaterThanOrEqual(30);
});

test('with no model named, the rules answer and say so, and no server is looked for', async () => {
  const w = await world();
  const env = { OLLAMA_HOST: w.server.url, LLAMA_CPP_HOST: w.server.url };
  const { code, stdout } = await w.start(['locate', '什么是 OKR？'], { env }).done;
  expect(code).toBe(0);
  expect(stdout).toContain("waymark run '什么是 OKR？'\n");
  expect(stdout).toContain('One model call does better than an agent');
  expect(stdout).toMatch(/Leave out: .*subagents/);
  expect(stdout).toContain('no flag, config or key names a model');
});

test("the project's checks, instructions, skills and documents shape the advice", async () => {
  const files = {
    ...NPM,
    ...notes(25),
    ...skill('release-notes', 'Writes release notes from merged changes.'),
    ...skill('login-test', 'For the model alone.', 'user-invocable: false\n'),
    'AGENTS.md': 'Be brief.',
  };
  const w = await world({ files });
  const fix = await locate(w, 'Fix the login test');
  expect(fix.command).toBe(
    "waymark run 'Fix the login test' --check 'npm test' --autonomy guarded",
  );
  expect(fix.use).toContain('AGENTS.md');

  expect((await locate(w, '帮我写周报')).command).not.toContain('--check');

  const release = await locate(w, 'Write the release notes for 2.1');
  expect(release.context).toBe('C4');
  expect(release.command).toContain("run '/release-notes Write the release notes for 2.1'");
  expect(release.skip).not.toContain('a skill');

  expect(await locate(w, 'list the action items in meetings/')).toMatchObject({
    context: 'C3',
    command: "waymark run '/actions meetings/' --autonomy auto",
  });
});

test.each([
  ['Add a --verbose flag', 'waymark plan '],
  ['Migrate the whole codebase to Go', 'waymark goal '],
  ['Write a market research report on tea', "waymark run '/report "],
  ['先写需求再开发这个功能', "waymark run '/feature "],
  ['Plan the cache, get my approval, then build it', "waymark run '/change "],
])('"%s" starts with %s', (task, start) => {
  const { command } = adviceFor(task, placeByRules(task, NO_FACTS), NO_FACTS, {});
  expect(command.slice(0, start.length)).toBe(start);
});

test('a shell gives the task back word for word, whatever it holds', async () => {
  const piece = fc.constantFrom(...'\'"`$\\\n !*;-#~(中'.split(''), '$(echo x)', '--json', 'fix');
  const tasks = await fc.sample(fc.string({ unit: piece, minLength: 1 }), {
    seed: 5,
    numRuns: 200,
  });
  const placement = { context: 'C0', task: 'question', autonomy: 'auto', why: '' };
  const commands = tasks.map((task) => adviceFor(task, placement, NO_FACTS, {}).command);
  const script = ['waymark() { printf "%s\\0" "$@"; }', ...commands].join('\n');
  const expected = tasks.flatMap((task) => ['run', ...(task[0] === '-' ? ['--'] : []), task]);
  expect(execFileSync('sh', ['-c', script]).toString().split('\0')).toEqual([...expected, '']);
});

test('the printed command runs', async () => {
  const reply = '{"context": "C1", "task": "material", "autonomy": "auto"}';
  const w = await world({ script: [reply, 'Done.'] });
  const { command } = await locate(w, ...w.modelFlags, '--', "- it's \x1b[2Jnotes");
  const words = execFileSync('sh', ['-c', `waymark() { printf '%s\\0' "$@"; }; ${command}`]);
  const { code } = await w.waymark(...words.toString().split('\0').slice(0, -1));
  expect(code).toBe(0);
  expect(w.requests[1].last).toContain("- it's  [2Jnotes");
});

test('a model that a key names is asked once, with the facts and no secret', async () => {
  const reply = { context: 'c2', task: 'long', autonomy: 'guarded', why: 'Large.', skill: '; rm' };
  const w = await world({ files: NPM, script: [`\`\`\`json\n${JSON.stringify(reply)}\n\`\`\``] });
  const env = { OPENAI_API_KEY: 'sk-made-up-0123456789', OPENAI_BASE_URL: w.server.url };
  const args = ['locate', `tidy up ${env.OPENAI_API_KEY}`, '--json'];
  const { result } = await w.start(args, { env }).done;
  expect(result).toMatchObject({ context: 'C2', task: 'long', why: 'Large.', by: 'model' });
  expect(result.skill).toBeUndefined();
  expect(w.requests).toHaveLength(1);
  expect(w.requests[0].headers['x-waymark-purpose']).toBe('locate');
  expect(w.requests[0].last).toContain('Checks: npm test');
  expect(w.requests[0].raw).not.toContain(env.OPENAI_API_KEY);
});

test.each([
  ['words', 'OKR means objectives and key results.'],
  ['an unknown value', '{"context": "C9", "task": "question", "autonomy": "auto"}'],
  ['an outage', { error: { status: 503, headers: { 'retry-after': '100' } } }],
  ['a refused key', { error: { status: 401 } }],
])('after %s from the model, the rules answer and say so', async (_, reply) => {
  const w = await world({ script: [reply] });
  const result = await locate(w, 'What is an OKR?', ...w.modelFlags);
  expect(result).toMatchObject({ task: 'question', by: 'rules' });
  expect(result.note).toContain('compatible/scripted gave no placement');
  expect(w.requests).toHaveLength(1);
});

test('a blank task and a bad model are exit 2', async () => {
  const w = await world();
  expect((await w.waymark('locate', ' ')).code).toBe(2);
  expect((await w.waymark('locate', 'hi', '--model', 'nope/x')).code).toBe(2);
});

test('a record replaces only an unedited record of the same task', async () => {
  const w = await world({ files: { 'mine.md': 'Mine' } });
  const record = async (task, file, ...more) =>
    (await w.waymark('locate', task, '--record', file, ...more)).code;
  expect(await record('sum this sheet', 'adr/1.md')).toBe(0);
  expect(w.read('adr/1.md')).toContain('A fixed workflow does better');
  expect(await record('sum this sheet', 'adr/1.md')).toBe(0);
  expect(await record('another task', 'adr/1.md')).toBe(2);

  const edited = w.read('adr/1.md').replace('## Task', '## Our task');
  w.put({ 'adr/1.md': edited });
  symlinkSync('nowhere.md', join(w.folder, 'link.md'));
  for (const file of ['adr/1.md', 'mine.md', 'adr', 'link.md'])
    expect(await record('sum this sheet', file, ...w.modelFlags)).toBe(2);
  expect([w.read('adr/1.md'), w.read('mine.md'), w.requests]).toEqual([edited, 'Mine', []]);
});

test("from a subfolder, a repair is still left to the project's check", async () => {
  const config = 'checks: [{ run: make test, cwd: . }]';
  const w = await world({
    files: { '.git/HEAD': '', '.agents/waymark.yaml': config, 'src/a': '' },
  });
  const args = ['locate', '--json', '--trust', 'Fix the login test'];
  const { result } = await w.start(args, { cwd: join(w.folder, 'src') }).done;
  expect(result.command).toBe("waymark run 'Fix the login test' --autonomy guarded");
});
