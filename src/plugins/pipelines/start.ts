/** Turns `/NAME INPUT` into a plan, and hands it the turn. */

import { join, relative, sep } from 'node:path';
import { digest, InputError, type Json, type RunContext } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { filesFor } from './files.ts';
import type { Pipeline } from './format.ts';
import type { Plan } from './plan.ts';
import { callOf, readPipeline } from './shelf.ts';
import { ACTIVE, PIPELINE, type PipelinesOptions, REMARKS } from './wiring.ts';

const CALLS = 'pipelines.calls';

/** Bytes. The input must fit in one variable of the environment. */
const LONGEST_INPUT = 100_000;

export async function check(
  words: string,
  tools: readonly string[],
  options: PipelinesOptions,
): Promise<void> {
  const plan = await planFor(words, undefined, options, tools);
  for (const { evidence = [], when } of plan?.groups.flat() ?? []) {
    if (!when) for (const gate of evidence) await options.requireTool(gate);
  }
  for (const { for_each: each, when } of plan?.groups[0] ?? []) {
    if (plan && typeof each === 'string' && !when) filesFor(each, plan, options.layout.cwd);
  }
}

export async function hear(
  words: string,
  material: string | undefined,
  options: PipelinesOptions,
  run: RunContext,
): Promise<void> {
  const plan = await planFor(words, material, options);
  if (!plan) {
    const remarks = (run.recall(REMARKS) ?? []) as string[];
    if (run.recall(ACTIVE)) await run.record(REMARKS, [...remarks, words]);
    return;
  }

  const calls = Number(run.recall(CALLS) ?? 0) + 1;
  await run.record(CALLS, calls);
  await run.record(ACTIVE, true);
  await run.handOver(PIPELINE, { ...plan, call: `${run.id}/${calls}` } as unknown as Json);
}

async function planFor(
  words: string,
  material: string | undefined,
  options: PipelinesOptions,
  tools?: readonly string[],
): Promise<Omit<Plan, 'call'> | undefined> {
  const called = await callOf(words, options);
  if (!called) return undefined;
  const { source, input } = called;
  const { workspace, cwd } = options.layout;
  const pipeline = await readPipeline(source, { ...options.layout, tools });
  if (pipeline.input && input === '')
    throw new InputError(`/${source.name} needs more: /${source.name} ${pipeline.input}`);
  if (Buffer.byteLength(input) > LONGEST_INPUT)
    throw new InputError("A pipeline's input is at most 100 KB. Put it in a file, and name that.");

  const name = folderName(source.name, input, relative(workspace, cwd) + (material ?? ''));
  return {
    ...source,
    input,
    material,
    folder: relative(cwd, join(workspace, '.agents', 'tasks', name)).replaceAll(sep, '/'),
    options: optionsOf(source.name, pipeline, options),
    groups: pipeline.stages.map((entry) => ('parallel' in entry ? entry.parallel : [entry])),
  };
}

/** The same for the same call, which is how a new run finds an unfinished one. */
function folderName(pipeline: string, input: string, circumstances: string): string {
  const words = `${pipeline} ${firstChars(input, 30)}`.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const mark = input + circumstances === '' ? [] : [digest(`${input}\n${circumstances}`).slice(-6)];
  return [...words, ...mark].join('-');
}

function optionsOf(
  name: string,
  { options = {} }: Pipeline,
  { settings }: PipelinesOptions,
): Record<string, Json> {
  const given = settings[name] ?? {};
  const stray = Object.keys(given).find((key) => !Object.hasOwn(options, key));
  if (stray === undefined) return { ...options, ...given };
  const known = Object.keys(options).join(', ') || 'none';
  throw new InputError(`Config sets pipelines.${name}.${stray}. The options are: ${known}.`);
}
