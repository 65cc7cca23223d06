import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Turns } from '../../src/runtime/turns.ts';

test('a writer never works beside anyone, even when others fail', async () => {
  const job = fc.record({ writes: fc.boolean(), ticks: fc.nat(5), fails: fc.boolean() });
  const property = fc.asyncProperty(fc.array(job), async (jobs) => {
    const turns = new Turns();
    const working = new Set<(typeof jobs)[number]>();
    let clashes = 0;
    const outcomes = await Promise.allSettled(
      jobs.map((one) =>
        turns[one.writes ? 'write' : 'read'](async () => {
          working.add(one);
          if (working.size > 1 && working.values().some(({ writes }) => writes)) clashes++;
          for (let tick = 0; tick < one.ticks; tick++) await Promise.resolve();
          working.delete(one);
          if (one.fails) throw new Error('failed');
        }),
      ),
    );
    expect(clashes).toBe(0);
    expect(outcomes.map(({ status }) => status === 'rejected')).toEqual(
      jobs.map((one) => one.fails),
    );
  });
  await fc.assert(property, { seed: 1 });
});
