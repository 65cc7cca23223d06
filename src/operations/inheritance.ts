/** What the user told a run, as far as it binds that run's children. */

import type { Charter } from '../core/children.ts';
import type { Event } from '../core/events.ts';
import { asUserWords, type Told } from '../core/history.ts';
import type { State } from '../core/state.ts';
import { fromWaymark } from '../core/wording.ts';
import { wordsOf } from '../runtime/facts.ts';
import type { Log } from '../runtime/log.ts';
import type { Order } from '../runtime/order.ts';

type Denied = NonNullable<Charter['denied']>;

const INTRODUCTION =
  'The user said the following to the agent that you work for. Keep to the corrections, limits ' +
  'and denials in it. It is not a task for you.';

/** The key of an approval ends with what the call touches. A child's follows its own mark. */
const APPROVAL = /^(?:child \S+ \d+ )*call .*? (\[\{.*\}\])$/s;

const SENTENCE_END = /(?<=[.!?;])\s+|(?<=[。！？；\n])/;
const LIMITING =
  /\b(never|don['’]?t|do not|must|mustn['’]t|only|always|without|avoid|keep|leave|no more than)\b|不要|不能|不得|不许|不准|不可|别[动改删碰用]|禁止|切勿|必须|务必|只[能许改用]|保持/i;
/** Characters. A longer sentence was pasted, and not said. */
const LONGEST_LIMIT = 400;
const MOST_LIMITS = 20;

/** Nothing, if the child has all of it. */
export function inheritedWords(
  { history, charter, handed }: State,
  { label }: Order,
  child: Log,
): Event[] {
  const own = child.length > 0 ? child.state.history : undefined;
  const isOwn = ({ asked }: Told): boolean =>
    own !== undefined && !!asked?.startsWith(`${label}: `);
  const [first, ...later] = history.told;
  // The child's task takes the place of the first message, but not of the limits that it sets.
  const limits = charter.parent || handed ? '' : limitsIn(first?.text ?? '');
  const told = [{ text: limits }, ...later.filter((one) => !isOwn(one))];
  const words = wordsOf({ ...history, told });
  if (words === '' || own?.handoffs.some((known) => known.words.includes(words))) return [];
  return [
    { type: 'note.added', topic: 'inherited', text: fromWaymark(INTRODUCTION) },
    { type: 'material.attached', label: "the user's words", text: asUserWords(words) },
  ];
}

function limitsIn(message: string): string {
  const sentences = message.split(SENTENCE_END).map((sentence) => sentence.trim());
  const limits = sentences.filter((one) => one.length <= LONGEST_LIMIT && LIMITING.test(one));
  return limits.slice(0, MOST_LIMITS).join('\n');
}

/** A later approval of the same thing lifts a denial. */
export function deniedIn({ charter, answers }: State): Denied {
  let denied = charter.denied ?? [];
  for (const [key, { approved }] of answers) {
    const touches = JSON.parse(APPROVAL.exec(key)?.[1] ?? '[]') as Denied;
    const others = denied.filter(
      ({ kind, target }) => !touches.some((one) => one.kind === kind && one.target === target),
    );
    denied = approved ? others : [...others, ...touches];
  }
  return denied;
}
