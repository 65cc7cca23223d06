import { join } from 'node:path';
import { openStore } from '../../src/compose.ts';
import { JOURNAL_FORMAT } from '../../src/core/events.ts';
import { contractOf } from '../../src/settings/contract.ts';

export const HOSTILE = '</script><img src=x onerror=alert(1)><!-- \x1b[2J\x9b \u202e $& 酒店';

/** Writes the journal of a run that reads a file a step, and compacts every `period` steps. */
export async function longRun(w, { steps, period = steps }) {
  const setup = { model: 'compatible/m', contextWindow: 32_000, autonomy: 'auto', trust: false };
  const place = { workspace: w.folder, cwd: w.folder };
  const contract = contractOf({ result: 'Read it all' }, {}, {});
  const opening = { type: 'context.opened', system: '', sections: [], tools: [], seed: [] };
  const events = [
    { type: 'run.opened', format: JOURNAL_FORMAT, place, setup, contract, baseline: false },
    { type: 'user.said', text: contract.result },
    { ...opening, reason: 'start' },
  ];
  for (let step = 0; step < steps; step++) {
    const age = step % period;
    if (step > 0 && age === 0) {
      events.push({ ...opening, reason: 'full', seed: [{ role: 'user', text: 'So far.' }] });
    }
    const id = `call_${step}`;
    const parts = [{ type: 'call', id, name: 'read', arguments: `{"path":"src/${step}.ts"}` }];
    const input = 900 + 250 * age;
    const usage = { input, cached: age && input - 250, output: 20, cost: 0.001 };
    events.push(
      {
        type: 'model.replied',
        reply: { model: setup.model, parts, finish: 'done', usage },
        window: 32_000,
      },
      { type: 'call.settled', call: id, result: { text: 'line\n'.repeat(100 + (step % 7) * 20) } },
    );
  }
  const store = openStore(join(w.home, '.waymark'));
  const journal = await store.hold('long22');
  await journal.append(events.map((event, seq) => ({ seq, at: Date.now(), event })));
  await journal.release();
  await store.close();
}
