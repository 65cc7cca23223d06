import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/needs.ts';
import { call, world } from '../support/world.ts';

const [, code] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/code-mode.md'), 'utf8'));

test('join-records: 10,000 records from each of two servers stay out of the window', async () => {
  const place = await world({
    script: [
      call('search_tools', { query: 'invoices shipments' }),
      call('run_code', { code }),
      'The sums are in totals.json.',
    ],
  });
  cpSync(join(ROOT, 'examples', 'join-records'), place.folder, { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(place.base, 'node_modules'));
  const { result, lines } = await place.run('--task', 'task.yaml', '--trust');

  const [first, second, third] = place.requests;
  expect(first.tools).toContain('run_code');
  expect(second.last).toContain(
    'tools.mcp__billing__list_invoices({offset?: number}): Promise<{records: Array<{order: string, cents: number}>, next: number | null}>',
  );
  expect(third.last).toBe(place.read('totals.json'));
  expect(third.raw.length - second.raw.length).toBeLessThan(2000);
  expect(lines.filter(({ tool }) => tool?.startsWith('mcp__'))).toHaveLength(40);
  expect(result).toMatchObject({ status: 'verified', evidence: [{ heldBefore: false }] });
});
