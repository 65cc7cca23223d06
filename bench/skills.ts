/** What many skills add to the start and to the first request, beside a project that has none. */

import { interleave, type Row } from './row.ts';
import { atSite, type Site } from './site.ts';

const SUBJECTS = [
  'invoices',
  'release notes',
  'test failures',
  'project plans',
  '每周订单',
  '会议纪要',
];

function skillFiles(count: number): Record<string, string> {
  const files = Array.from({ length: count }, (_, index) => {
    const name = `team-${index}-review`;
    const subject = SUBJECTS[index % SUBJECTS.length];
    const description = `Reviews ${subject} by the rules of team ${index}. Use it when someone asks to check, sum up or correct them, or mentions a deadline.`;
    const body = '1. Read the material.\n2. Apply the rules.\n'.repeat(40);
    const text = `---\nname: ${name}\ndescription: ${description}\n---\n${body}`;
    return [`.agents/skills/${name}/SKILL.md`, text];
  });
  return Object.fromEntries(files);
}

function withAndWithout<Value>(count: number, work: (many: Site, none: Site) => Promise<Value>) {
  return atSite({}, (none) => atSite({ files: skillFiles(count) }, (many) => work(many, none)));
}

async function timeStart(site: Site): Promise<number> {
  const { at, done } = site.waymark();
  return (await done)[0].at - at;
}

export async function countFirstRequest(site: Site): Promise<number> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  const [first] = await site.waymark().done;
  return countTokens(first.raw);
}

function addedTokens(count: number): Row {
  return {
    name: `tokens: added by ${count} skills`,
    unit: 'tokens',
    target: 2000,
    measure: () =>
      withAndWithout(count, async (many, none) => ({
        value: (await countFirstRequest(many)) - (await countFirstRequest(none)),
      })),
  };
}

const START: Row = {
  name: 'start: 1000 skills against none',
  unit: 'ms',
  target: 1.5,
  measure: (rounds) =>
    withAndWithout(1000, (many, none) =>
      interleave(
        rounds,
        () => timeStart(none),
        () => timeStart(many),
      ),
    ),
};

export const SKILL_ROWS: Row[] = [START, addedTokens(100), addedTokens(1000)];
