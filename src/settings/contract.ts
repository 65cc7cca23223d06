/** Puts a contract and a set-up together. Flags beat the task file, which beats config. */

import {
  type Contract,
  DEFAULT_LIMITS,
  type Evidence,
  keyOf,
  type Limits,
} from '../core/contract.ts';
import { InputError } from '../core/errors.ts';
import type { Setup } from '../core/events.ts';
import {
  AUTONOMIES,
  COUNT,
  DOLLARS,
  DURATION,
  TOKENS,
  type ValueKind,
} from '../machinery/values.ts';
import type { Config } from './config-file.ts';
import type { TaskOptions } from './options.ts';
import type { TaskFile } from './task-file.ts';

export function contractOf(file: TaskFile, config: Config, options: TaskOptions): Contract {
  const [defaults, own] = [config.boundaries ?? {}, file.boundaries ?? {}];
  const write = own.write ?? defaults.write;
  const joined = (key: 'protect' | 'network' | 'services' | 'env'): string[] =>
    union(defaults[key] ?? [], own[key]);
  const written: Contract = {
    result: file.result,
    evidence: file.evidence ?? [],
    onChange: config.checks ?? [],
    constraints: file.constraints ?? [],
    boundaries: {
      ...(write && { write }),
      protect: joined('protect'),
      network: joined('network'),
      services: joined('services'),
      env: joined('env'),
    },
    stop: { ...DEFAULT_LIMITS, ...config.stop, ...file.stop },
  };
  return amend(written, options);
}

/** Flags add to the lists and replace the limits. */
export function amend(contract: Contract, options: TaskOptions): Contract {
  const checks = texts(options.checks, '--check').map(
    (subject): Evidence => ({ kind: 'run', subject }),
  );
  const evidence = new Map([...contract.evidence, ...checks].map((one) => [keyOf(one), one]));
  const protect = union(contract.boundaries.protect, texts(options.protect, '--protect'));
  const network = union(contract.boundaries.network, texts(options.network, '--network'));
  const services = union(contract.boundaries.services, texts(options.services, '--service'));
  return {
    ...contract,
    evidence: [...evidence.values()],
    constraints: union(contract.constraints, texts(options.constraints, '--constraint')),
    boundaries: { ...contract.boundaries, protect, network, services },
    stop: limitsOf(options, contract.stop),
  };
}

/** `before` is the config, or the set-up of the run that is resumed. */
export function setupOf(
  before: Partial<Setup>,
  options: TaskOptions,
): Omit<Setup, 'model'> & { model?: string } {
  const model = options.model ?? before.model;
  // An address belongs to its provider, and a window to its model. Another must not inherit them.
  const ofProvider = isSame(providerOf(before.model), providerOf(model)) ? before : {};
  const ofModel = isSame(before.model, model) ? before : {};
  return {
    model,
    baseUrl: options.baseUrl ?? ofProvider.baseUrl,
    contextWindow:
      parse(options.contextWindow, TOKENS, '--context-window') ?? ofModel.contextWindow,
    toolCalls: oneOf(options.toolCalls, ['native', 'text'], '--tool-calls') ?? ofModel.toolCalls,
    autonomy: oneOf(options.autonomy, AUTONOMIES, '--autonomy') ?? before.autonomy ?? 'guarded',
    sandbox: options.sandbox ?? before.sandbox ?? true,
    trust: options.trust ?? before.trust ?? false,
    profile: options.profile ?? before.profile,
  };
}

function isSame(before: string | undefined, now: string | undefined): boolean {
  return before === undefined || before === now;
}

function providerOf(model: string | undefined): string | undefined {
  return model?.split('/')[0];
}

function limitsOf(options: TaskOptions, before: Limits): Limits {
  return {
    steps: parse(options.maxSteps, COUNT, '--max-steps') ?? before.steps,
    time: parse(options.maxTime, DURATION, '--max-time') ?? before.time,
    cost: parse(options.maxCost, DOLLARS, '--max-cost') ?? before.cost,
  };
}

function parse(
  given: number | string | undefined,
  kind: ValueKind,
  flag: string,
): number | undefined {
  if (given === undefined) return undefined;
  const value = kind.parse(String(given).trim());
  if (value === undefined)
    throw new InputError(`${flag} must be ${kind.expected}, not "${given}".`);
  return value;
}

function oneOf<Word extends string>(
  given: Word | undefined,
  words: readonly Word[],
  flag: string,
): Word | undefined {
  if (given === undefined || words.includes(given)) return given;
  throw new InputError(`${flag} must be one of ${words.join(', ')}, not "${given}".`);
}

/** An empty check, as an unset variable in a script gives, would pass whatever was done. */
function texts(given: readonly string[] | undefined, flag: string): readonly string[] {
  const all = [given ?? []].flat();
  if (all.every((text) => typeof text === 'string' && text.trim() !== '')) return all;
  throw new InputError(`${flag} must be text that is not empty.`);
}

function union(first: readonly string[], second: readonly string[] = []): string[] {
  return [...new Set([...first, ...second])];
}
