import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { call, MODELS, world, write } from '../support/world.ts';
import { occurrences, skill, useSkill } from './support.ts';

const REPORT = skill('report', {
  body: 'Run $SKILL_DIR/scripts/sum.py for $5.',
  files: { 'scripts/sum.py': 'SOURCE', 'references/rules.md': 'RULES' },
});

function many(
  count,
  describe = (index) => `Checks form ${index * 7919} of unit ${index}, 每周一次.`,
) {
  const all = Array.from({ length: count }, (_, index) =>
    skill(`form-${index}`, { description: describe(index) }),
  );
  return Object.assign({}, ...all);
}

test.each(Object.values(MODELS))(
  'the index comes first, and the body once, on request: %s',
  async (model) => {
    const twice = { calls: [...useSkill('report').calls, ...useSkill('Report').calls] };
    const { run, resume, requests, folder } = await world({
      model,
      files: REPORT,
      script: [twice, 'Done.', useSkill('report'), 'Done.'],
    });
    await run('Hello');
    await resume('Again');

    expect(requests[0].raw).toContain('- report: About report.');
    expect(requests[0].raw).not.toContain('sum.py');
    expect(requests[1].last).toContain('- references/rules.md\n- scripts/sum.py');
    expect(
      occurrences(requests[3].raw, `Run ${folder}/.agents/skills/report/scripts/sum.py for $5.`),
    ).toBe(1);
    expect(requests[3].raw).not.toMatch(/SOURCE|RULES/);
  },
);

test('with no skills, a call gets a clear answer', async () => {
  const { run, requests } = await world({ script: [useSkill('pdf'), 'Done.'] });
  await run('Hello');

  expect(requests[1].last).toMatch(/not_found.*No skills are installed/s);
});

test('past the budget, skills are found by a hint, a query or a wrong name', async () => {
  const files = {
    ...many(300),
    ...skill('zz-minutes', { description: '整理会议纪要并导出Excel表格' }),
    ...skill('zz-expenses', { description: '填写差旅报销单' }),
    ...skill('zz-refunds', { description: 'Handles refunded orders.' }),
  };
  const script = [call('skill', { query: '导出纪要' }), useSkill('zz-minuets'), 'Done.'];
  const { run, requests } = await world({ files, script });
  await run('Refund this order, 写好报销单');

  expect(requests[0].last).toContain('- zz-refunds: Handles');
  expect(requests[0].last).toContain('- zz-expenses: 填写');
  expect(requests[0].raw).not.toContain('zz-minutes');
  expect(requests[1].last).toBe('The nearest skills:\n- zz-minutes: 整理会议纪要并导出Excel表格');
  expect(requests[2].last).toMatch(/not_found.*- zz-minutes/s);
});

test.each([
  [40, '128k', 2000],
  [100, '128k', 2000],
  [1000, '128k', 2000],
  [100, '8k', 500],
])(
  '%i skills in a window of %s add at most %i tokens, the same each time',
  async (count, window, budget) => {
    const { run, put, requests } = await world({ script: () => 'Done.' });
    await run('Check the form', '--context-window', window);
    put(many(count));
    await run('Check the form', '--context-window', window);
    await run('Check the form', '--context-window', window);

    expect(countTokens(requests[1].raw) - countTokens(requests[0].raw)).toBeLessThanOrEqual(budget);
    expect(requests[2].body.messages).toEqual(requests[1].body.messages);
  },
);

test('a long body and a long list of files are cut to fit', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 100 }, (_, index) => [`assets/${index}`, '']),
  );
  const { run, requests } = await world({
    files: skill('big', { body: 'word '.repeat(20_000), files }),
    script: ['Done.'],
  });
  await run('/big', '--context-window', '8k');

  expect(requests[0].last).toMatch(/Read the rest in .*SKILL.md.*and 60 more/s);
  expect(countTokens(requests[0].last)).toBeLessThan(2500);
});

test('rules load a skill once: words, a path and an output type', async () => {
  const files = {
    ...skill('weekly', { front: 'triggers: { words: [周报] }' }),
    ...skill('ci', { front: 'triggers: { words: CI }' }),
    ...skill('sql', { front: 'paths: "*.{sql,ddl}, db/**"' }),
    ...skill('sheet'),
    '.agents/waymark.yaml': 'skills: { sheet: { outputs: [.csv] } }',
    'a/b.sql': 'select 1',
    'in.csv': 'a',
  };
  const read = (path) => call('read', { path });
  const script = [read('in.csv'), read('a/b.sql'), write('out.CSV', 'a'), read('a/b.sql'), 'Done.'];
  const { run, requests } = await world({ files, script });
  await run('Be precise: 写本周周报');

  const loaded = requests.map(({ last }) => last.match(/(?<=Steps of )\w+/g));
  expect(loaded).toEqual([['weekly'], null, ['sql'], ['sheet'], null]);
});

test('a skill may be for the user alone, or for the model alone', async () => {
  const files = {
    ...skill('deploy', { front: 'disable-model-invocation: true\ntriggers: [ship]' }),
    ...skill('lore', { front: 'user-invocable: false' }),
  };
  const { run, requests } = await world({ files, script: [useSkill('deploy'), 'No.', 'Done.'] });
  await run('Ship it');
  await run('/deploy staging');

  expect(requests[0].raw).not.toContain('deploy');
  expect(requests[1].last).toContain('Only the user');
  expect(requests[2].last).toContain('Steps of deploy.\n\nARGUMENTS: staging');
  expect((await run('/lore')).code).toBe(2);
});

test('a skill that links to a file which may not be read shows nothing of it', async () => {
  const { run, requests, folder, home } = await world({ script: [useSkill('key'), 'Done.'] });
  writeFiles(home, { '.ssh/notes': 'PRIVATE WORDS' });
  mkdirSync(join(folder, '.agents/skills/key'), { recursive: true });
  symlinkSync(join(home, '.ssh/notes'), join(folder, '.agents/skills/key/SKILL.md'));
  await run('Hello');

  expect(requests[1].last).toContain('may not read');
  expect(requests[1].raw).not.toContain('PRIVATE');
});

test('an active skill is carried word for word through compaction', async () => {
  const files = {
    ...skill('lore', { body: '每晚 500 元以内' }),
    'a.txt': 'some words here\n'.repeat(300),
  };
  const isSummary = ({ headers }) => headers['x-waymark-purpose'] === 'compaction';
  const script = (request, index) => {
    if (isSummary(request)) return 'Reading.';
    if (index === 0) return useSkill('lore');
    return index < 9 ? call('read', { path: 'a.txt', offset: index }) : 'Done.';
  };
  const { run, requests } = await world({ files, script });
  await run('Read on', '--context-window', '8k');

  expect(requests.some(isSummary)).toBe(true);
  expect(occurrences(requests.at(-1).raw, '每晚 500 元以内')).toBe(1);
});

test('a skill that the window has no room for is refused, and the run goes on', async () => {
  const names = ['a', 'b', 'c'];
  const large = names.map((name) => skill(name, { body: 'some words here\n'.repeat(2000) }));
  const replies = names.map(useSkill);
  const script = ({ headers }) =>
    headers['x-waymark-purpose'] === 'compaction' ? 'Loading.' : (replies.shift() ?? 'Done.');
  const { run, requests } = await world({ files: Object.assign({}, ...large), script });
  const { result } = await run('Go', '--context-window', '8000');

  expect(requests.at(-1).raw).toContain('no room for it');
  expect(result.status).toBe('answered');
});
