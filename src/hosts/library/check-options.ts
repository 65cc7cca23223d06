/** A caller in plain JavaScript has no compiler. This runs on old versions of Node too. */

import { InputError } from '../../core/errors.ts';
import type { RunOptions } from './options.ts';

interface Kind {
  readonly name: string;
  fits(value: unknown): boolean;
}

const isText = (value: unknown): boolean => typeof value === 'string';
const isRecord = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const TEXT: Kind = { name: 'a string', fits: isText };
const SWITCH: Kind = { name: 'true or false', fits: (value) => typeof value === 'boolean' };
const AMOUNT: Kind = {
  name: 'a number or a string',
  fits: (value) => Number.isFinite(value) || isText(value),
};
const LIST: Kind = {
  name: 'an array of strings',
  fits: (value) => Array.isArray(value) && value.every(isText),
};

const KINDS: Readonly<Record<keyof RunOptions, Kind>> = {
  task: TEXT,
  taskFile: TEXT,
  material: TEXT,
  cwd: TEXT,
  handoff: TEXT,
  model: TEXT,
  baseUrl: TEXT,
  toolCalls: TEXT,
  profile: TEXT,
  autonomy: TEXT,
  contextWindow: AMOUNT,
  maxSteps: AMOUNT,
  maxTime: AMOUNT,
  maxCost: AMOUNT,
  checks: LIST,
  constraints: LIST,
  protect: LIST,
  network: LIST,
  services: LIST,
  sandbox: SWITCH,
  baseline: SWITCH,
  trust: SWITCH,
  env: { name: 'an object', fits: isRecord },
  signal: { name: 'an AbortSignal', fits: (value) => value instanceof AbortSignal },
  onEvent: { name: 'a function', fits: (value) => typeof value === 'function' },
};

/** `check` for `checks` would otherwise run the task with no evidence at all. */
export async function checkOptions(options: RunOptions): Promise<void> {
  if (!isRecord(options)) {
    throw new InputError('run takes an object, as in run({ task: "Fix the login test" }).');
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(KINDS, name)) {
      const { nearest } = await import('../../machinery/nearest.ts');
      const meant = nearest(name, Object.keys(KINDS));
      throw new InputError(`Unknown option "${name}". Did you mean "${meant}"?`);
    }
    const kind = KINDS[name as keyof RunOptions];
    if (value !== undefined && !kind.fits(value)) {
      throw new InputError(`The option "${name}" must be ${kind.name}.`);
    }
  }
}
