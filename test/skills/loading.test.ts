import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readHeader } from '../../src/plugins/skills/header.ts';
import { DATA, lacksData } from '../support/needs.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { world } from '../support/world.ts';
import { skill } from './support.ts';

const list = async ({ waymark }, ...query) => (await waymark('skills', ...query, '--json')).result;
const described = ({ skills }) =>
  Object.fromEntries(skills.map((one) => [one.name, one.description]));

test.skipIf(lacksData('skills'))(
  'published skills load with their names and descriptions',
  async () => {
    const here = await world();
    const index = JSON.parse(readFileSync(join(DATA, 'skills/index.json'), 'utf8'));
    mkdirSync(join(here.folder, '.claude'));
    symlinkSync(join(DATA, 'skills'), join(here.folder, '.claude/skills'));
    const listing = await list(here);

    expect(listing.skills).toHaveLength(index.length);
    const found = described(listing);
    for (const { dir, name, description60 } of index) {
      expect(found[name ?? dir].slice(0, 60)).toEqual(description60 ?? expect.stringMatching(/\S/));
    }
    expect((await list(here, '帮我写一份政府公文')).skills[0].name).toBe('gongwen-writing-zh');
    expect((await list(here, 'pivot', 'tables')).skills[0].name).toBe('Excel Analysis');
  },
);

test('files load as people save them', async () => {
  const text = (name) => `---\nname: ${name}\ndescription: 周报 café\n---\nBody\n`;
  const files = {
    'lower/skill.md': text('lower'),
    'bom/SKILL.md': `\ufeff${text('bom')}`,
    'crlf/SKILL.md': text('crlf').replaceAll('\n', '\r\n'),
    'wide/SKILL.md': Buffer.from(`\ufeff${text('wide')}`, 'utf16le'),
    'group/inner/SKILL.md': text('inner'),
    'indented/SKILL.md': '\n---\n  Name: indented\n  description： 周报 café\n---',
    'bare/SKILL.md': '# Title\n\n周报\ncafé\n\nMore.',
    'colon/SKILL.md': '---\ndescription: Use when: issue #12 is\n  open\ntags: [@a]\n---\nBody',
    'when/SKILL.md': '---\ndescription: Sums.\nwhen_to_use: On Fridays.\n---\nBody',
  };
  const here = await world();
  writeFiles(join(here.folder, '.agent/skills'), files);

  const usual = ['lower', 'bom', 'crlf', 'wide', 'inner', 'indented', 'bare'];
  expect(described(await list(here))).toEqual({
    ...Object.fromEntries(usual.map((name) => [name, '周报 café'])),
    colon: 'Use when: issue #12 is open',
    when: 'Sums. On Fridays.',
  });
});

test('any description that YAML can write is read back', async () => {
  const path = join(scratch(), 'SKILL.md');
  const unit = fc.constantFrom('a', ' ', '\n', ': ', '#1', '"', "'", '---', 'name', '周', '[', '1');
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 60 }), (words) => {
      fc.pre(words.trim() !== '');
      writeFileSync(path, `---\n${stringify({ description: words, name: 'x' })}---\nBody`);
      const description = words.replace(/\s+/g, ' ').trim();
      expect(readHeader(path, 'skill')).toMatchObject({ name: 'x', description });
    }),
    { seed: 4, numRuns: 300 },
  );
});

test('bad skills are listed as problems, and stop no run', async () => {
  const here = await world({
    script: ['Hello.'],
    files: {
      ...skill('good'),
      ...skill('wrong', { front: 'evidence: make' }),
      '.agents/skills/binary/SKILL.md': Buffer.from([0x89, 0, 1, 2, 0, 0, 0, 255, 0, 3]),
      '.agents/skills/empty/SKILL.md': '',
      '.agents/skills/huge/SKILL.md': 'a'.repeat(2_000_000),
      '.agents/skills/pipe/other': '',
      '.agents/skills/twin/SKILL.md': '---\nname: good\ndescription: Again.\n---\nBody',
      '.claude/skills': 'not a folder',
    },
  });
  const shelf = join(here.folder, '.agents/skills');
  execFileSync('mkfifo', [join(shelf, 'pipe/SKILL.md')]);
  symlinkSync('loop', join(shelf, 'loop'));
  symlinkSync('nowhere', join(shelf, 'dangling'));
  const { skills, problems } = await list(here);

  expect(skills.map(({ name }) => name)).toEqual(['good', 'wrong']);
  expect(problems.map(({ path }) => path.slice(shelf.length + 1).split('/')[0]).sort()).toEqual([
    'binary',
    'dangling',
    'empty',
    'huge',
    'loop',
    'pipe',
    'twin',
    'wrong',
  ]);
  expect((await here.run('Hi')).result.status).toBe('answered');
});

test("the nearest skill of a name counts, and the project's beats the user's", async () => {
  const here = await world({
    files: {
      ...skill('a', { description: 'root', shelf: '.claude' }),
      ...skill('b', { description: 'root' }),
      ...skill('b', { description: 'inner', shelf: 'sub/.agents' }),
      '.git/HEAD': '',
    },
  });
  writeFiles(here.home, {
    ...skill('a', { description: 'home' }),
    ...skill('c', { description: 'home' }),
  });
  const { result } = await here.start(['skills', '--json'], { cwd: join(here.folder, 'sub') }).done;

  expect(described(result)).toEqual({ a: 'root', b: 'inner', c: 'home' });
  expect(result.problems).toEqual([]);
});

test('an edit is seen at once, even with the same size and time, and a damaged cache is no harm', async () => {
  const here = await world({ files: skill('a', { description: 'apples' }) });
  const path = join(here.folder, '.agents/skills/a/SKILL.md');
  utimesSync(path, 1000, 1000);
  expect(described(await list(here, 'apple'))).toEqual({ a: 'apples' });

  here.put(skill('a', { description: 'lemons' }));
  utimesSync(path, 1000, 1000);
  expect(described(await list(here, 'apple'))).toEqual({});
  expect(described(await list(here, 'lemon'))).toEqual({ a: 'lemons' });

  const cache = join(here.home, '.waymark/cache/skills');
  expect(readdirSync(cache)).toHaveLength(2);
  for (const name of readdirSync(cache)) writeFileSync(join(cache, name), 'x'.repeat(5000));
  expect(described(await list(here, 'lemon'))).toEqual({ a: 'lemons' });
});

test('the list shows skills, commands and problems, and no control character', async () => {
  const files = {
    ...skill('a', { description: '"Red \\e[31m"', front: 'triggers: { word: x }' }),
    '.claude/commands/git/push.md': 'Push it.',
  };
  const { stdout, code } = await (await world({ files })).waymark('skills');

  expect(code).toBe(0);
  expect(stdout).not.toContain('\x1b');
  expect(stdout).toMatch(/a {2}Red.*\/git:push {2}Push it.*SKILL.md:4: unknown key "word"/s);
});
