import { DEFAULT_LIMITS } from '../../src/core/contract.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { hostFor } from '../../src/runtime/host.ts';
import { Log } from '../../src/runtime/log.ts';
import { Run } from '../../src/runtime/run.ts';

export const SETUP = { model: 'test/model', autonomy: 'guarded', trust: false };

export function opening(contract) {
  const boundaries = { protect: [], network: [], services: [], env: [] };
  const whole = {
    result: 'Work',
    evidence: [],
    onChange: [],
    constraints: [],
    boundaries,
    stop: DEFAULT_LIMITS,
    ...contract,
  };
  const place = { workspace: '/work', cwd: '/work' };
  return [
    { type: 'run.opened', format: 1, place, setup: SETUP, contract: whole, baseline: true },
    { type: 'user.said', text: 'Work' },
  ];
}

export function reply(parts, finish = 'done') {
  return { model: SETUP.model, parts, finish, usage: { input: 1, cached: 0, output: 1, cost: 0 } };
}

export const callPart = (name, input = {}) => ({
  type: 'call',
  id: '',
  name,
  arguments: JSON.stringify(input),
});

/** The real runtime on a journal in an array, with no files and no shell. */
export async function memoryRun({
  entries,
  ask,
  plugin,
  append = (more) => entries.push(...more),
  tree = () => 'tree',
}) {
  const kernel = new Kernel(() => undefined);
  await kernel.load('test', (scope) => plugin(hostFor(scope)));
  const ports = {
    journal: { append: async (more) => void append(more) },
    model: { ask: async (prompt) => ask(prompt) },
    shell: {
      confine: () => undefined,
      sandbox: async () => undefined,
      busy: () => false,
      close: async () => undefined,
    },
    workspace: {
      snapshot: async () => tree(),
      diff: async (before, after) => [{ path: 'file', before, after }],
    },
    kernel,
    window: 1_000_000,
    now: () => 0,
    mask: (text) => text,
  };
  return new Run('run', new Log(entries), ports, {});
}
