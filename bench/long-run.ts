/** 2,000 steps in a small window: the last steps against the first, compactions included. */

import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scriptedServer } from '../test/support/scripted-server/index.ts';
import { median, type Row } from './row.ts';
import { inScratch, MODELS, ROOT } from './site.ts';

const STEPS = 2000;
const WINDOW = 32_000;
const [TASK, RULE] = ['Compare the rooms. 酒店每晚 500 元以内', 'Book nothing without asking'];

/** Each end of the run is measured over this many whole contexts. */
const CONTEXTS = 5;

interface Sent {
  readonly at: number;
  readonly repliedAt: number;
  readonly raw: string;
  readonly headers: Record<string, string>;
}

const isStep = ({ headers }: Sent): boolean => headers['x-waymark-purpose'] === 'step';

async function play(folder: string): Promise<Sent[]> {
  const cwd = join(folder, 'project');
  mkdirSync(cwd);
  for (let step = 0; step < STEPS; step++) {
    const line = `Room ${step} is quiet, with a desk. 含早餐，可以免费取消。\n`;
    writeFileSync(join(cwd, `${step}.txt`), line.repeat(10));
  }
  let step = 0;
  const server = await scriptedServer((request: Sent) => {
    if (!isStep(request)) return 'Some rooms were compared.';
    if (step === STEPS) return 'Done.';
    return { calls: [{ name: 'read', arguments: { path: `${step++}.txt` } }] };
  });
  const args = [
    [join(ROOT, 'bin', 'waymark.cjs'), 'run', TASK, '--constraint', RULE],
    ['--model', MODELS.chat, '--base-url', server.url],
    ['--context-window', `${WINDOW}`, '--max-steps', `${STEPS + 1}`],
  ];
  const env = { PATH: process.env.PATH, HOME: folder, USERPROFILE: folder };
  try {
    const running = promisify(execFile)(process.execPath, args.flat(), { cwd, env });
    running.child.stdin?.end();
    await running;
    return server.requests;
  } finally {
    await server.close();
  }
}

async function requirePromisesKept(requests: readonly Sent[]): Promise<void> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  if (requests.filter(isStep).length !== STEPS + 1) throw new Error('It did not take every step.');
  for (const [index, request] of requests.entries()) {
    const { raw } = request;
    const next = requests[index + 1];
    const fail = (what: string): Error => new Error(`Request ${index + 1} ${what}.`);
    if (!raw.includes(TASK) || !raw.includes(RULE)) throw fail('lacks a constraint');
    if (next?.raw.startsWith(raw.slice(0, -']}'.length))) continue;
    if (next && isStep(request)) throw fail('was followed by a cache break, and by no compaction');
    // The last request of a context holds all the others.
    if (countTokens(raw) > WINDOW) throw fail('is larger than the window');
  }
}

/** For each whole context, Waymark's milliseconds a step, with the compaction that ends it. */
function costs(requests: readonly Sent[]): number[] {
  const all: number[] = [];
  let [time, steps] = [0, 0];
  for (const [index, request] of requests.slice(0, -1).entries()) {
    time += requests[index + 1].at - request.repliedAt;
    if (isStep(request)) {
      steps++;
    } else {
      all.push(time / steps);
      [time, steps] = [0, 0];
    }
  }
  return all;
}

export const LONG_RUN_ROW: Row = {
  name: 'long run: 2,000 steps',
  unit: 'ms',
  target: 1.5,
  async measure() {
    const requests = await inScratch(play);
    await requirePromisesKept(requests);
    const all = costs(requests);
    return { value: median(all.slice(-CONTEXTS)), base: median(all.slice(0, CONTEXTS)) };
  },
};
