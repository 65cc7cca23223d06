import { InputError } from '../../core/errors.ts';
import type { Result } from '../../core/result.ts';
import { activitiesOf } from '../../operations/activity.ts';
import { startRun } from '../../operations/start.ts';
import type { RunOptions } from './options.ts';

const KNOWN: Readonly<Record<keyof RunOptions, string>> = {
  task: 'string',
  taskFile: 'string',
  material: 'string',
  cwd: 'string',
  model: 'string',
  baseUrl: 'string',
  toolCalls: 'string',
  autonomy: 'string',
  contextWindow: 'number or string',
  maxSteps: 'number or string',
  maxTime: 'number or string',
  maxCost: 'number or string',
  checks: 'object or string',
  constraints: 'object or string',
  protect: 'object or string',
  baseline: 'boolean',
  trust: 'boolean',
  env: 'object',
  signal: 'object',
  onEvent: 'function',
};

export async function runHere(options: RunOptions): Promise<Result> {
  await requireKnown(options);
  const { env = process.env, signal, onEvent } = options;
  let isStarted = false;
  return startRun(options, {
    env,
    cwd: process.cwd(),
    signal,
    onStarted(run) {
      isStarted = true;
      onEvent?.({ type: 'started', run });
    },
    onEntry(entry) {
      if (isStarted && onEvent) for (const activity of activitiesOf(entry)) onEvent(activity);
    },
    onProgress(progress) {
      if (progress.type === 'notice') onEvent?.({ type: 'notice', text: progress.text });
    },
  });
}

/** `check` for `checks` would otherwise run the task with no evidence at all. */
async function requireKnown(options: RunOptions): Promise<void> {
  if (typeof options !== 'object' || options === null) {
    throw new InputError('run takes an object, as in run({ task: "Fix the login test" }).');
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(KNOWN, name)) {
      const { nearest } = await import('../../machinery/nearest.ts');
      throw new InputError(
        `Unknown option "${name}". Did you mean "${nearest(name, Object.keys(KNOWN))}"?`,
      );
    }
    const expected = KNOWN[name as keyof RunOptions];
    if (value !== undefined && !expected.includes(typeof value)) {
      throw new InputError(
        `The option "${name}" must be of the type ${expected}, not ${typeof value}.`,
      );
    }
  }
}
