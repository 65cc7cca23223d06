import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIX_LOGIN } from '../scripts/demo-script.ts';
import { ROOT } from './support/needs.ts';
import { world } from './support/world.ts';

async function runExample(name, script) {
  const place = await world({ script });
  cpSync(join(ROOT, 'examples', name), place.folder, { recursive: true });
  return { ...place, ...(await place.run('--task', 'task.yaml')) };
}

test('fix-login: a false claim is sent back, and the real fix is verified', async () => {
  const { code, result, requests } = await runExample('fix-login', FIX_LOGIN);

  expect(requests[1].last).toContain('an address with capitals logs in as it was typed');
  expect(code).toBe(0);
  expect(result).toMatchObject({
    status: 'verified',
    evidence: [{ subject: 'npm test', heldBefore: false, held: true }],
    files: [{ path: 'src/accounts.js', change: 'changed' }],
  });
});

test('fix-login: claims alone never pass for a fix', async () => {
  const { code, result } = await runExample('fix-login', () => 'All tests pass.');
  expect([code, result.status]).toEqual([4, 'stopped']);
});

const ALERT = {
  action: 'Add an alert for expiring certificates',
  owner: 'The platform team',
  due: 'Friday',
  quote: 'The platform team will add an alert for expiring certificates by Friday.',
};
const GUIDE = {
  action: 'Update the install guide',
  owner: 'unknown',
  due: 'before the release',
  quote: 'Someone needs to update the install guide before the release.',
};

test.each([
  ['an invented owner', { owner: 'The support lead' }, 'owner "The support lead" is not in'],
  ['an invented date', { due: '12 March' }, 'due "12 March" is not in'],
  ['an invented quote', { quote: 'The guide is due before the release.' }, 'does not occur'],
  ['a missing field', { action: undefined }, '"action"'],
])('meeting-actions: %s is sent back', async (_, slip, complaint) => {
  const answer = (guide) => JSON.stringify({ actions: [ALERT, guide] });
  const script = [answer({ ...GUIDE, ...slip }), answer(GUIDE)];
  const { result, requests } = await runExample('meeting-actions', script);

  expect(requests[1].last).toContain(complaint);
  expect(result.status).toBe('verified');
  expect(JSON.parse(result.answer).actions[1].owner).toBe('unknown');
  expect(result.evidence[1].citations).toEqual([
    { item: 'actions[0]', quote: ALERT.quote, file: 'meeting.md', line: 8 },
    { item: 'actions[1]', quote: GUIDE.quote, file: 'meeting.md', line: 14 },
  ]);
});
