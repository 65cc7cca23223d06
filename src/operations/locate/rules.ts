/** Places a task by its wording and the project's facts, with no model. */

import type { Autonomy } from '../../core/events.ts';
import { CONTEXTS, type Context, KINDS, type Kind, LEVELS, type Placement } from './axes.ts';
import * as cues from './cues.ts';
import type { Facts } from './facts.ts';

/** A value, with the words or the fact that showed it. */
type Shown<Value> = readonly [value: Value, sign?: string];

/** More than a model should read whole to answer one question. */
const MANY_DOCUMENTS = 20;

export function placeByRules(task: string, facts: Facts): Placement {
  const text = cues.plain(task);
  const [kind, kindSign] = kindOf(text, facts);
  const skill = kind === 'question' ? undefined : facts.skills.find(({ fits }) => fits)?.name;
  const [context, contextSign] = skill ? (['C4', skill] as const) : contextOf(text, kind, facts);
  const [autonomy, autonomySign] = autonomyOf(text, kind);
  const reasons = [
    reason(KINDS[kind], kindSign),
    reason(CONTEXTS[context], contextSign),
    reason(LEVELS[autonomy], autonomySign),
  ];
  return { context, task: kind, autonomy, why: reasons.join(' '), skill };
}

function reason(meaning: string, sign: string | undefined): string {
  return sign ? `It ${meaning} ("${sign}").` : `It ${meaning}.`;
}

function kindOf(text: string, { named }: Facts): Shown<Kind> {
  const request = text.replace(cues.COURTESY, '');
  const isPolite = request !== text;
  const asks = cues.ASKS(isPolite ? request.replace(/[吗呢?]+$/, '') : request);
  const isCodeChange = cues.CODE(text) && cues.CHANGES(text);
  const given = named[0]?.path ?? cues.GIVEN(text);
  const computes =
    !isCodeChange && (cues.MECHANICAL(text) ?? (cues.DATA(text) && cues.COMPUTES(text)));
  const reworks = given && !isCodeChange && cues.REWORKS(text);
  const work = cues.HAZARD(text) ?? cues.CODE(text) ?? cues.VAGUE(request);

  // The first that shows wins. A question about a migration is still only a question.
  return firstShown<Kind>('question', [
    ['program', (!asks || given) && computes],
    ['question', !reworks && asks],
    ['long', cues.LONG(text)],
    ['staged', cues.STAGED(text)],
    ['parallel', cues.PARALLEL(text)],
    ['material', reworks],
    ['spec', work && (cues.CHANGES(text) ?? work)],
    ['material', given],
    ['question', cues.CHAT(text)],
    ['spec', cues.CHANGES(text) ?? cues.RECURS(text)],
  ]);
}

function contextOf(text: string, kind: Kind, facts: Facts): Shown<Context> {
  const isQuestion = kind === 'question';
  const isAboutMaterial = isQuestion || kind === 'material' || kind === 'program';
  const ours = cues.OURS(text);
  const hasLibrary = facts.documents >= MANY_DOCUMENTS;
  const folder = facts.named.find(({ documents }) => documents >= MANY_DOCUMENTS);
  const least = isAboutMaterial ? 'C1' : 'C2';
  return firstShown<Context>(isQuestion ? 'C0' : least, [
    ['C4', !isQuestion && kind !== 'long' && cues.RECURS(text)],
    ['C3', kind !== 'program' && (folder?.path ?? cues.LIBRARY(text))],
    ['C3', isQuestion && hasLibrary && !cues.CODE(text) && ours],
    ['C2', kind !== 'program' && ours],
    ['C2', !isAboutMaterial && (facts.instructions ?? cues.CODE(text))],
    ['C1', facts.named[0]?.path ?? cues.GIVEN(text)],
  ]);
}

function autonomyOf(text: string, kind: Kind): Shown<Autonomy> {
  if (kind === 'question') return ['auto'];
  const onlyReads = !cues.CHANGES(text);
  const hazard = kind === 'material' && onlyReads ? undefined : cues.HAZARD(text);
  const isLight = kind === 'material' || kind === 'program' || (kind === 'parallel' && onlyReads);
  return firstShown<Autonomy>(isLight ? 'auto' : 'guarded', [
    ['step', hazard],
    ['step', !isLight && cues.VAGUE(text.replace(cues.COURTESY, ''))],
  ]);
}

function firstShown<Value>(
  otherwise: Value,
  candidates: readonly (readonly [Value, string | false | undefined])[],
): Shown<Value> {
  for (const [value, sign] of candidates) if (sign) return [value, sign];
  return [otherwise];
}
