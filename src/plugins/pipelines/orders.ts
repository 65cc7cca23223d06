/** What a stage's children are told, and what they may do. */

import { type Evidence, judgeOf, type Order } from '../../api.ts';
import { cast, findRole } from '../../machinery/roles.ts';
import type { Course } from './course.ts';
import type { Gate, Stage } from './format.ts';
import { attemptsOf, fill, type Item, placed } from './plan.ts';
import { WITHOUT_MODEL } from './wiring.ts';
import { materialFor, taskFor } from './wording.ts';

/** The keys of evidence whose values a shell reads. */
const isCommand = ({ kind }: Gate, key: string): boolean =>
  key === 'command' || (kind === 'run' && key === 'subject');

export function gatesOf(stage: Stage, { plan, run }: Course, item?: Item): Gate[] {
  const values = { folder: plan.folder, item: item?.text };
  const filled = (stage.evidence ?? []).map((gate) => {
    const input = judgeOf(gate) === 'program' ? undefined : plan.input;
    const entries = Object.entries(gate).map(([key, value]: [string, unknown]) => {
      const isText = typeof value === 'string' && !isCommand(gate, key);
      return [key, isText ? fill(value, { ...values, input }) : value];
    });
    return Object.fromEntries(entries) as Gate;
  });
  const { evidence, onChange } = run.contract;
  const checks = [...evidence.filter(({ kind }) => kind === 'run'), ...onChange];
  return stage.checks ? [...filled, ...checks] : filled;
}

/** Whether the stage's own context hears of a failed gate, and tries again. */
export function mendsItself({ run, back_to: target, name, objects_when: review }: Stage): boolean {
  // An answer in the wrong form is the reviewer's fault. Only its objections go back.
  return run === undefined && (review !== undefined || (target ?? name) === name);
}

/** The order for the work itself. A person is asked later, once the answer has been saved. */
export async function workOrder(stage: Stage, course: Course, item?: Item): Promise<Order> {
  const { plan, run, progress, options } = course;
  const evidence = gatesOf(stage, course, item).filter(({ kind }) => kind !== 'human');
  const order = baseOrder(stage, course, evidence, item);
  if (stage.run !== undefined) {
    const brief = { command: stage.run, time: stage.stop?.time ?? run.contract.stop.time };
    return { ...order, task: stage.run, handOver: { director: WITHOUT_MODEL, brief } };
  }

  const places = { ...options.layout, trusted: await options.isTrusted() };
  const casting = stage.agent ? cast(findRole(stage.agent, places), run.setup.model) : undefined;
  const role = casting?.role ?? { name: stage.name };
  const tools = stage.tools?.filter((tool) => role.tools?.includes(tool) ?? true) ?? role.tools;
  const values = { input: plan.input, folder: plan.folder, item: item?.text };
  const constraints = (stage.constraints ?? []).map((text) => fill(text, values));
  return {
    ...order,
    ...casting,
    role: { ...role, tools },
    readOnly: stage.read_only || casting?.readOnly || tools?.length === 0,
    task: taskFor(stage, fill(stage.result ?? '', values), course),
    material: materialFor(stage, course, item),
    constraints: [...constraints, ...(progress.saidEarlier ?? [])],
    stop: { ...casting?.stop, ...stage.stop },
    claims: mendsItself(stage) ? attemptsOf(stage) : 1,
  };
}

/** The order for a gate alone, on an answer that is there already. */
export function gateOrder(
  purpose: string,
  stage: Stage,
  course: Course,
  proof: { gates: readonly Evidence[]; answer: string; item?: Item },
): Order {
  const order = baseOrder(stage, course, proof.gates, proof.item);
  return {
    ...order,
    key: `${order.key} ${purpose}`,
    task: `The gate of ${stage.name}`,
    readOnly: proof.gates.every(({ kind }) => kind === 'human' || kind === 'file'),
    handOver: { director: WITHOUT_MODEL, brief: { answer: proof.answer } },
  };
}

function baseOrder(
  stage: Stage,
  course: Course,
  evidence: readonly Evidence[],
  item?: Item,
): Omit<Order, 'task'> {
  const { plan, progress } = course;
  const { write, protect = [], ...opened } = stage.boundaries ?? {};
  const frozen = course.before(stage).flatMap(({ freeze = [] }) => freeze);
  const state = stage.tools?.length === 0 ? [] : ['{folder}/state.json'];
  const values = { folder: plan.folder, item: item?.text };
  return {
    key: course.keyOf(stage),
    label: item?.isFile ? `${stage.name} ${item.text}` : stage.name,
    evidence,
    readOnly: stage.read_only,
    write: write?.map((glob) => fill(glob, values)),
    protect: placed([...protect, ...frozen, ...state], plan),
    opened,
    stop: stage.stop,
    claims: 1,
    since: progress.origin,
    unaudited: evidence.some(({ kind }) => kind === 'run') ? progress.unaudited : undefined,
    variables: {
      WAYMARK_INPUT: plan.input,
      WAYMARK_FOLDER: plan.folder,
      ...(plan.root && { CLAUDE_PLUGIN_ROOT: plan.root }),
      ...(item && { WAYMARK_ITEM: item.text }),
    },
  };
}
