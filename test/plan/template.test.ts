import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { gapsIn, openPointsIn } from '../../src/plugins/planning/template.ts';

test.each([
  '{{owner}}',
  '{owner}',
  '[Who owns it]',
  '<owner>',
  '【负责人】',
  'TBD',
  '______',
  '待填写',
])('%s must be filled in or marked', (blank) => {
  const template = `# Spec\n\nOwner: ${blank}\n`;
  expect(gapsIn(template, template)).toEqual([expect.stringContaining(blank)]);
  expect(gapsIn('# Spec\n\nOwner: us\n', template)).toEqual([]);
  expect(gapsIn(`# Spec\n\nOwner: ${blank} [OPEN: who?]\n`, template)).toEqual([]);
});

test('ordinary Markdown is no placeholder, and code holds no heading', () => {
  const template = `# Spec
<!-- [Say why] -->
- [ ] See [the guide](guide.md), [this][ref], <https://example.com> and \`List<Item>\`.<br>
> [!NOTE]
___
\`\`\`sh
# a comment
echo {{x}}
\`\`\`
`;
  expect(gapsIn(template, template)).toEqual([]);
  expect(gapsIn('# Spec\nText', template)).toEqual([]);
});

test('a heading is needed as often as the template has it, with something under it', () => {
  const template = '# Story [number]\n## Test\n## Test\n';
  expect(gapsIn('# **story** 4\n## Test\n<!-- none -->\n', template)).toEqual([
    'has nothing under "Test".',
    `lacks the template's heading "Test".`,
  ]);
});

test('open points are found in either language', () => {
  const points = ['a [OPEN: x]', 'b [NEEDS CLARIFICATION: y]', 'c 【待确认：z】'];
  expect(openPointsIn([...points, 'See [open issues](x) and [Open](y)'].join('\n'))).toEqual(
    points,
  );
});

test('leaving out any one section is noticed', async () => {
  const titles = fc.uniqueArray(fc.stringMatching(/^[a-z(+.\\需求]{1,8}$/u), { minLength: 1 });
  const text = (all) => all.map((title) => `## ${title}\nWords\n`).join('');
  await fc.assert(
    fc.property(titles, fc.nat(), (all, pick) => {
      expect(gapsIn(text(all), text(all))).toEqual([]);
      expect(gapsIn(text(all.toSpliced(pick % all.length, 1)), text(all))).toHaveLength(1);
    }),
    { seed: 1 },
  );
});
