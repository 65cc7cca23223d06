/** `for_each`: a child for each file or item, and one merged answer. */

import {
  count,
  digest,
  InputError,
  messageOf,
  type Order,
  type Result,
  roomForMaterial,
  tokensOf,
} from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';
import { asText, valueOf, valuesAt } from './conditions.ts';
import type { Course, Verdict } from './course.ts';
import { filesFor, stampOf } from './files.ts';
import type { Stage } from './format.ts';
import { workOrder } from './orders.ts';
import { carryOut, type Outcome } from './outcome.ts';
import { type Item, placed } from './plan.ts';
import { inPool } from './pool.ts';
import { type Entry, sheetOf } from './sheet.ts';

/** After so many, the provider is taken to be down for the other items too. */
const MOST_PROVIDER_FAILURES = 4;

const MOST_LISTED = 10;

interface Done extends Outcome {
  readonly item: Item;
}

/** An item that has passed, as the ledger keeps it. */
interface Kept {
  readonly done: Done;
  readonly stamp: string | null;
}

/** Undefined where it has made way for the user's words. The next step goes on with the rest. */
export async function forEach(stage: Stage, course: Course): Promise<Outcome | undefined> {
  let items: Item[];
  try {
    items = itemsOf(stage, course);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { answer: '[]', files: [], complaint: error.message };
  }

  let halt: string | undefined;
  let outages = 0;
  const all = await inPool(items, async (item) => {
    if (course.run.shouldPause()) return undefined;
    const done = await seeTo(item, stage, course, halt !== undefined);
    if (done.cause === 'budget') halt ??= done.complaint;
    if (done.cause === 'provider' && ++outages >= MOST_PROVIDER_FAILURES)
      throw new Error(`${stage.name}: ${done.complaint}`);
    return done;
  });
  return all.every((done) => done !== undefined) ? merge(all, stage, course, halt) : undefined;
}

function itemsOf({ for_each: each = '' }: Stage, { plan, run, lookup }: Course): Item[] {
  if (typeof each === 'string')
    return filesFor(each, plan, run.cwd).map((text) => ({ text, isFile: true }));
  const texts = new Set(valuesAt(each.answer, lookup).map(asText));
  return [...texts].map((text) => ({ text, isFile: false }));
}

async function seeTo(item: Item, stage: Stage, course: Course, isHalted: boolean): Promise<Done> {
  const { ledger, run } = course;
  const name = digest(`${stage.name} ${course.of(stage).round} ${item.text}`);
  const stamp = (): string | null => (item.isFile ? stampOf(item.text, run.cwd) : null);
  const kept = ledger.read(name) as Kept | undefined;
  if (kept?.stamp === stamp()) return kept.done;

  const undone = { item, answer: '', files: [] };
  if (isHalted) return { ...undone, complaint: 'Not begun.', cause: 'budget' };
  let order: Order;
  try {
    order = await workOrder(stage, course, item);
  } catch (error) {
    return { ...undone, complaint: messageOf(error) };
  }
  if (stage.tools?.length === 0 && tokensOf(order.material ?? '') > roomForMaterial(run.window))
    return { ...undone, complaint: 'It is too long for one call of this model. Split it up.' };
  // An edited file needs another child, unless the edit may be that of a child still at work.
  const key = `${order.key} ${name} ${(order.readOnly ? stamp() : kept?.stamp) ?? ''}`;
  const { content: _content, ...outcome } = await carryOut({ ...order, key }, course, item);
  const done = { ...outcome, item };
  if (done.complaint === undefined) ledger.write(name, { done, stamp: stamp() } satisfies Kept);
  return done;
}

function merge(all: readonly Done[], stage: Stage, course: Course, halt?: string): Outcome {
  const noun = typeof stage.for_each === 'string' ? 'file' : 'item';
  const entries = all.map(
    ({ item, verdict, answer, complaint }): Entry => ({
      [noun]: item.text,
      ...(complaint === undefined
        ? { status: verdict?.status ?? 'answered', answer: valueOf(answer) }
        : { status: 'failed', reason: complaint }),
    }),
  );
  const answer = JSON.stringify(entries, null, 2);
  const passed = all.filter(({ complaint }) => complaint === undefined);
  const failed = all.filter(
    ({ complaint, cause }) => complaint !== undefined && cause !== 'budget',
  );
  const [target] = placed(stage.save === undefined ? [] : [stage.save], course.plan);
  const tally = `${passed.length} of ${count(all.length, noun)} passed.`;
  const reasons = failed.map(
    ({ item, complaint = '' }) =>
      `- ${item.text}: ${firstChars(complaint.replace(/\s+/g, ' '), 300)}`,
  );
  const content = /\.csv$/i.test(target ?? '') ? sheetOf(entries, noun) : `${answer}\n`;
  return {
    answer,
    summary: target && `${tally} Their answers are in ${target}.`,
    // An earlier sheet is worth more than one that says only that all has failed.
    content: passed.length > 0 || all.length === 0 ? content : undefined,
    files: [...new Set(all.flatMap(({ files }) => files))],
    caveats: [...new Set(all.flatMap(({ caveats = [] }) => caveats))],
    verdict: verdictOn(all),
    complaint:
      passed.length < all.length ? [tally, halt ?? [], reasons].flat().join('\n') : undefined,
    cause: !halt && failed.some(({ cause }) => cause === 'gate') ? 'gate' : undefined,
  };
}

/** Evidence that all items have in common is listed once, as its worst finding. */
function verdictOn(all: readonly Done[]): Verdict | undefined {
  const verdicts = all.flatMap(({ verdict }) => verdict ?? []);
  const evidence = new Map<string, Result['evidence'][number]>();
  for (const found of verdicts.flatMap((verdict) => verdict.evidence)) {
    const key = `${found.kind} ${found.subject}`;
    if (evidence.get(key)?.held ?? true) evidence.set(key, found);
  }
  const last = verdicts.at(-1);
  const runs = verdicts.flatMap((verdict) => verdict.runs);
  return last && { ...last, runs, evidence: condensed([...evidence.values()]) };
}

/** A receipt of a thousand ticks would hide the crosses. Each child's own receipt has them all. */
function condensed(all: Result['evidence']): Result['evidence'] {
  const groups = Map.groupBy(all, ({ kind, held }) => `${kind} ${held}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first?.held || group.length <= MOST_LISTED) return group;
    const { kind, judge, subject } = first;
    const named = `${subject} and ${group.length - 1} more`;
    return { kind, judge, subject: named, held: true, checked: true };
  });
}
