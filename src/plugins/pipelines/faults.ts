/** What can be wrong with a pipeline that has the right shape. */

import { resolve } from 'node:path';
import { messageOf } from '../../api.ts';
import { statOf } from '../../machinery/disk.ts';
import { nearest } from '../../machinery/nearest.ts';
import { findRole } from '../../machinery/roles.ts';
import { usableSchema } from '../../machinery/schema-faults.ts';
import { pathsIn } from './conditions.ts';
import type { Gate, Pipeline, Stage } from './format.ts';
import type { Places } from './shelf.ts';

interface Fault {
  readonly path: PropertyKey[];
  /** Follows the last key of the path. */
  readonly message: string;
}

interface Scope {
  /** The stages whose answers exist by then. */
  readonly earlier: readonly Stage[];
  readonly options: readonly string[];
  readonly places: Places;
}

const FOR_A_MODEL = ['result', 'agent', 'tools', 'constraints'] as const;

export function* faultsOf({ stages, options = {} }: Pipeline, places: Places): Generator<Fault> {
  const earlier: Stage[] = [];
  const taken = new Set(['options']);
  const scope = { earlier, options: Object.keys(options), places };
  for (const [index, entry] of stages.entries()) {
    const group = 'parallel' in entry ? entry.parallel : [entry];
    for (const [place, stage] of group.entries()) {
      const at = 'parallel' in entry ? ['stages', index, 'parallel', place] : ['stages', index];
      if (taken.has(stage.name))
        yield { path: [...at, 'name'], message: `is taken: "${stage.name}". Choose another.` };
      taken.add(stage.name);
      yield* under(at, faultsOfStage(stage, scope));
    }
    earlier.push(...group);
  }
}

function* under(at: readonly PropertyKey[], faults: Iterable<Fault>): Generator<Fault> {
  for (const { path, message } of faults) yield { path: [...at, ...path], message };
}

function* faultsOfStage(stage: Stage, scope: Scope): Generator<Fault> {
  const { run, result, agent, back_to: target, for_each: each, save } = stage;
  if (run === undefined && result === undefined)
    yield fault('result', 'is required, or "run" for a program.');
  const stray = run !== undefined && FOR_A_MODEL.find((key) => stage[key] !== undefined);
  if (stray) yield fault(stray, 'is for a model, and "run" is a program alone. Make two stages.');

  if (agent !== undefined)
    yield* thrownBy('agent', () => findRole(agent, { ...scope.places, trusted: false }));
  yield* unknownTools(stage, scope.places);
  if (target !== undefined && target !== stage.name) yield* unknownStage('back_to', target, scope);
  for (const path of pathsIn(stage.when)) yield* badReference('when', path, scope);
  if (typeof each === 'object') yield* badReference('for_each', each.answer, scope);

  if (each !== undefined && save !== undefined && !/\.(json|csv)$/i.test(save))
    yield fault('save', 'merges the answers of "for_each", so it must end in .json or .csv.');
  if (save && /\{(input|item)\}/.test(save)) yield fault('save', 'can hold only {folder}.');
  if (each === undefined && result?.includes('{item}'))
    yield fault('result', 'holds {item}, which needs "for_each".');

  const atGate = { ...scope, earlier: [...scope.earlier, stage] };
  for (const path of pathsIn(stage.objects_when)) yield* badReference('objects_when', path, atGate);
  for (const [index, gate] of (stage.evidence ?? []).entries())
    yield* under(['evidence', index], faultsOfGate(gate, stage, atGate));
}

function* unknownTools({ tools: wanted = [] }: Stage, { tools }: Places): Generator<Fault> {
  for (const name of wanted) {
    // A server's tools are known only once it has started.
    if (!tools || tools.includes(name) || name.startsWith('mcp__')) continue;
    const advice = `Did you mean "${nearest(name, tools)}"? The tools are ${tools.join(', ')}.`;
    yield fault('tools', `names "${name}", which is no tool. ${advice}`);
  }
}

function* faultsOfGate(gate: Gate, stage: Stage, scope: Scope): Generator<Fault> {
  const { kind, subject } = gate;
  for (const path of pathsIn(gate.when)) yield* badReference('when', path, scope);
  if (kind === 'run' || kind === 'judge' || kind === 'human') return;
  if (subject.includes('{input}'))
    yield fault(kind, 'is a path, and {input} is filled only in text for the model.');
  if (subject.includes('{item}') && typeof stage.for_each !== 'string')
    yield fault(kind, 'holds {item}, which needs a "for_each" over files.');

  if (gate.kind !== 'schema') return;
  const { inline } = gate;
  if (inline) return yield* thrownBy(kind, () => usableSchema(inline));
  const mayBeMade = JSON.stringify(scope.earlier.slice(0, -1)).includes(subject);
  if (!mayBeMade && !subject.includes('{') && !statOf(resolve(scope.places.cwd, subject)))
    yield fault(kind, `names ${subject}, which does not exist.`);
}

function* badReference(key: string, path: string, scope: Scope): Generator<Fault> {
  const [name = '', field] = path.split('.');
  if (name === 'options') {
    if (!scope.options.includes(field ?? ''))
      yield fault(key, `names ${path}, which is not under the pipeline's "options".`);
    return;
  }
  yield* unknownStage(key, name, scope);

  const stage = scope.earlier.find((one) => one.name === name);
  const schema = stage?.evidence?.find((gate) => gate.kind === 'schema' && gate.of === undefined);
  const known = Object.keys((schema?.kind === 'schema' && schema.inline?.properties) || {});
  if (field !== undefined && known.length > 0 && !known.includes(field))
    yield fault(key, `names ${path}, but that answer has only ${known.join(', ')}.`);
}

function* unknownStage(key: string, name: string, { earlier }: Scope): Generator<Fault> {
  const names = earlier.map((stage) => stage.name);
  if (names.includes(name)) return;
  const guess = names.length > 0 ? ` Did you mean "${nearest(name, names)}"?` : '';
  yield fault(key, `names "${name}", which is no earlier stage.${guess}`);
}

function* thrownBy(key: string, attempt: () => unknown): Generator<Fault> {
  try {
    attempt();
  } catch (error) {
    yield fault(key, `can't be used. ${messageOf(error)}`);
  }
}

function fault(key: string, message: string): Fault {
  return { path: [key], message };
}
