import { reopenChildren, startChild, updateChild, usageSince } from './children.ts';
import { checkerOf, keyOf } from './contract.ts';
import { addReply, addWords, isEmpty, openContext, settleCall, startCall } from './conversation.ts';
import { canonical } from './digest.ts';
import type { Entry, Event, EventOf, Setup } from './events.ts';
import { mayHaveChanged, recordTree } from './files.ts';
import { groundOfFailure, restamped, stampOf } from './findings.ts';
import {
  beginMove,
  extendMove,
  failClaim,
  NO_HABITS,
  signatureOf,
  withoutNoise,
} from './habits.ts';
import { historyAfter } from './history.ts';
import { addUsage, callsOf, type Reply, textOf, type Usage } from './messages.ts';
import { beginRound } from './rounds.ts';
import { initialState, NOTHING_SPENT, type State } from './state.ts';
import { portableName } from './tool-names.ts';
import { doneElsewhere, REMINDER } from './wording.ts';

/** Folds one entry into the state. A run's first entry has no state before it. */
export function apply(state: State | undefined, { at, event }: Entry): State {
  if (event.type === 'run.opened') return initialState(event, at);
  if (!state) throw new Error(`A journal begins with run.opened, not with ${event.type}.`);
  const ticked = tick(state, at, event);
  return { ...ticked, ...changeOf(ticked, event), history: historyAfter(ticked, event) };
}

/** Time counts only while a process works on the run. */
function tick(state: State, at: number, event: Event): State {
  const rested = state.outcome || state.wait || event.type === 'run.resumed';
  const time = state.spent.time + (rested ? 0 : Math.max(0, at - state.clock));
  return { ...state, clock: at, spent: { ...state.spent, time } };
}

function changeOf(state: State, event: Exclude<Event, { type: 'run.opened' }>): Partial<State> {
  const { conversation } = state;
  switch (event.type) {
    case 'run.resumed':
      return resume(state, event);
    case 'run.closed':
      return { outcome: { status: event.status, reason: event.reason }, stopping: undefined };
    case 'contract.amended':
      return { contract: event.contract, claim: state.claim === 'none' ? 'none' : 'made' };
    case 'context.opened':
      return open(state, event);
    case 'compaction.requested':
      return outgrow(state, event);
    case 'user.said':
      return hearUser(state, event);
    case 'note.added':
      return hearNote(state, event);
    case 'words.read':
      return { unread: [] };
    case 'material.attached':
      return { conversation: addWords(conversation, { text: event.text, images: event.images }) };
    case 'text.kept':
      return { kept: { ...state.kept, [event.key]: event.text } };
    case 'model.replied':
      return hearModel(state, event.reply);
    case 'model.consulted':
      return spend(state, event.usage, 0);
    case 'call.started':
      return start(state, event);
    case 'call.settled':
      return settle(state, event);
    case 'child.started':
      return {
        children: startChild(state.children, event),
        files: event.writes ? mayHaveChanged(state.files) : state.files,
      };
    case 'child.spent':
      return spendOnChild(state, event);
    case 'child.rested':
      return {
        children: updateChild(state.children, event.key, { status: event.status, reopened: false }),
      };
    case 'turn.handed':
      return { handed: event };
    case 'turn.returned':
      return hearDirector(state, event);
    case 'wait.opened':
      return { wait: { wait: event.wait, key: event.key } };
    case 'wait.answered':
      if (state.wait?.wait.id !== event.wait) return {};
      return { answers: new Map(state.answers).set(state.wait.key, event.answer) };
    case 'tree.recorded':
      return { files: recordTree(state.files, event) };
    case 'evidence.checked':
      return noteFinding(state, event);
    case 'evidence.proposed':
      return { proposed: [...state.proposed, event.evidence] };
    case 'caveat.noted':
      return { caveats: { ...state.caveats, [event.topic]: event.text } };
    case 'stop.requested':
      return { stopping: event.reason };
    case 'baseline.taken':
      return { baselineDue: false };
    case 'claim.upheld':
      return { claim: 'upheld', checked: restamped(state) };
    case 'claim.rejected':
      return {
        claim: 'none',
        rejections: state.rejections + 1,
        // The model must not take over from a director, past its gates, unless the user says so.
        stopping: state.restsOn
          ? 'The evidence does not hold on the work as a whole.'
          : state.stopping,
        habits: failClaim(state.habits, groundOfFailure(state)),
        conversation: addWords(conversation, { text: event.text }),
        rejection: state.charter.goal && event.text,
      };
    case 'plugin.recorded':
      return {};
  }
}

function open(state: State, event: EventOf<'context.opened'>): Partial<State> {
  const conversation = openContext(state.conversation, event);
  if (event.round === undefined) return { conversation };
  return {
    conversation,
    round: beginRound(state, event.round),
    rejection: undefined,
    habits: NO_HABITS,
    lapse: undefined,
    unfinished: false,
  };
}

function resume(state: State, event: EventOf<'run.resumed'>): Partial<State> {
  const { setup, regrant, resized } = event;
  const sizing = ({ model, baseUrl, contextWindow }: Setup): string =>
    `${model} ${baseUrl} ${contextWindow}`;
  const isSameModel = sizing(setup) === sizing(state.setup);
  const counted = isSameModel ? state.conversation.counted : undefined;
  return {
    setup,
    window: isSameModel && !resized ? state.window : undefined,
    outcome: undefined,
    children: reopenChildren(state.children, regrant),
    // The step that waited is taken again, so its guards run again.
    wait: undefined,
    // Files may have changed since the evidence held.
    claim: state.claim === 'upheld' ? 'made' : state.claim,
    // Things may have changed where no snapshot sees. Only an answer to a wait spares a passed check.
    checked: new Map(
      state.checked.entries().filter(([, { finding }]) => state.wait && finding.held),
    ),
    conversation: { ...state.conversation, sealed: true, counted, overflows: 0 },
    round: regrant && state.round ? { ...state.round, idle: 0 } : state.round,
    ...(regrant && { spent: NOTHING_SPENT, recentCosts: [], habits: NO_HABITS, rejections: 0 }),
  };
}

function outgrow(state: State, event: EventOf<'compaction.requested'>): Partial<State> {
  const overflows = state.conversation.overflows + (event.window === undefined ? 0 : 1);
  return {
    window: event.window ?? state.window,
    conversation: { ...state.conversation, outgrown: event.reason, overflows },
  };
}

function hearNote(state: State, { topic, text }: EventOf<'note.added'>): Partial<State> {
  const conversation = addWords(state.conversation, { text });
  const stated = topic === REMINDER ? conversation.prompt.messages.length : conversation.stated;
  return {
    conversation: { ...conversation, stated },
    lapse: topic === 'lapse' ? undefined : state.lapse,
    habits: topic === 'stuck' ? { ...state.habits, warned: true } : state.habits,
  };
}

function hearUser(state: State, { text, material, images }: EventOf<'user.said'>): Partial<State> {
  const words = { text: material ? `${text}\n\n${material}` : text, ...(images && { images }) };
  return {
    conversation: addWords(state.conversation, words),
    unread: [...state.unread, text],
    claim: 'none',
    restsOn: undefined,
    answer: '',
    lapse: undefined,
    unfinished: false,
    stopping: undefined,
    habits: NO_HABITS,
  };
}

function hearModel(state: State, reply: Reply): Partial<State> {
  const text = textOf(reply.parts);
  const spoken = state.unfinished ? state.answer + text : text;
  const hasCalls = callsOf(reply.parts).length > 0;
  const heard: Partial<State> = {
    ...spend(state, reply.usage, 1),
    recentCosts: [...state.recentCosts.slice(-1), reply.usage.cost ?? 0],
    conversation: addReply(state.conversation, reply),
    habits: beginMove(state.habits, state.files.work),
    baselineDue: false,
    restsOn: undefined,
    answer: spoken.trim() === '' ? state.answer : spoken,
    unfinished: false,
  };

  if (reply.finish === 'refused') return { ...heard, stopping: 'The provider refused to answer.' };
  if (hasCalls) return heard;
  if (isEmpty(reply)) return { ...heard, lapse: 'empty', unfinished: state.unfinished };
  if (reply.finish === 'done') return { ...heard, claim: 'made' };
  const habits = extendMove(heard.habits ?? state.habits, text);
  return { ...heard, habits, lapse: 'cut', unfinished: true };
}

function spend({ usage, spent, steps }: State, used: Usage, step: 0 | 1): Partial<State> {
  return {
    steps: steps + step,
    usage: addUsage(usage, used),
    spent: { ...spent, steps: spent.steps + step, cost: spent.cost + (used.cost ?? 0) },
  };
}

function spendOnChild(state: State, { key, steps, usage }: EventOf<'child.spent'>): Partial<State> {
  const before = state.children.get(key);
  if (!before) return {};
  const used = usageSince(before.usage, usage);
  const { spent } = state;
  return {
    children: updateChild(state.children, key, { steps, usage }),
    usage: addUsage(state.usage, used),
    spent: {
      ...spent,
      steps: spent.steps + steps - before.steps,
      cost: spent.cost + (used.cost ?? 0),
    },
    recentCosts: [...state.recentCosts.slice(-1), used.cost ?? 0],
  };
}

function hearDirector(
  state: State,
  { answer, stop, restsOn }: EventOf<'turn.returned'>,
): Partial<State> {
  if (stop !== undefined) return { answer, restsOn, stopping: stop };
  const conversation = addWords(state.conversation, { text: doneElsewhere(answer) });
  // A child that was ordered without a model never gets one.
  const handed = state.charter.parent === undefined ? undefined : state.handed;
  return { answer, restsOn, conversation, handed, claim: 'made' };
}

function start(state: State, event: EventOf<'call.started'>): Partial<State> {
  const conversation = startCall(state.conversation, event);
  const files = event.readOnly ? state.files : mayHaveChanged(state.files);
  if ((event.readOnly && event.repeatable) || !event.inner?.mark) return { conversation, files };
  // A program may never be replayed, so its call counts as unknown from the start until it settles.
  const signature = `${portableName(event.inner.tool)} ${canonical(event.inner.input)}`;
  const unknown = [...new Set([...state.unknown, signature])];
  return { conversation, files, unknown, underway: { call: event.call, signature } };
}

function settle(state: State, { call: id, result }: EventOf<'call.settled'>): Partial<State> {
  if (state.underway?.call === id && result.error !== 'outcome_unknown') {
    const { signature } = state.underway;
    return { unknown: state.unknown.filter((other) => other !== signature), underway: undefined };
  }
  const call = state.conversation.pending.find((pending) => pending.id === id);
  if (!call) return {};
  const signature = signatureOf(call);
  const others = state.unknown.filter((other) => other !== signature || !call.started);
  return {
    conversation: settleCall(state.conversation, id, result),
    habits: extendMove(state.habits, signature + withoutNoise(result.text)),
    unknown: result.error === 'outcome_unknown' ? [...others, signature] : others,
    stopping: result.stop ?? state.stopping,
  };
}

function noteFinding(state: State, event: EventOf<'evidence.checked'>): Partial<State> {
  const { when, evidence, finding } = event;
  const key = keyOf(evidence);
  return {
    checked: new Map(state.checked).set(key, { finding, stamp: stampOf(state, evidence) }),
    opinions: finding.isOpinion ? new Set(state.opinions).add(checkerOf(evidence)) : state.opinions,
    baseline: when === 'baseline' ? new Map(state.baseline).set(key, finding) : state.baseline,
  };
}
