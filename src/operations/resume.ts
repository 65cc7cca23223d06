import { outputsFolder, type Parts } from '../compose.ts';
import { withGrant } from '../core/boundaries.ts';
import { type Contract, DEFAULT_LIMITS, GOAL_LIMITS } from '../core/contract.ts';
import { canonical } from '../core/digest.ts';
import { InputError } from '../core/errors.ts';
import type { Event, Setup } from '../core/events.ts';
import type { Image } from '../core/messages.ts';
import { proposedChecks } from '../core/receipt.ts';
import { type Result, resultOf } from '../core/result.ts';
import type { PendingCall, State } from '../core/state.ts';
import { RUN_CODE, serverOf } from '../core/tool-names.ts';
import { endedMidway, fromWaymark, GO_ON, skipped } from '../core/wording.ts';
import { briefingOf } from '../runtime/briefing.ts';
import { endedContexts, Log } from '../runtime/log.ts';
import { Run } from '../runtime/run.ts';
import { COMPACTORS } from '../runtime/slots.ts';
import { amend, setupOf } from '../settings/contract.ts';
import type { TaskOptions } from '../settings/options.ts';
import { waymarkHome } from '../settings/places.ts';
import { remember } from '../settings/project-record.ts';
import { type Caller, personOf } from './caller.ts';
import { conduct, nurseryIn } from './conduct.ts';
import { attach } from './material.ts';
import {
  checkWords,
  configFor,
  placeOfRun,
  requireNoSecret,
  requirePrice,
  withParts,
} from './prepare.ts';
import { type Heard, hear, type Reply } from './reply.ts';
import { findRun, withStore } from './runs.ts';

export interface ResumeOptions extends TaskOptions, Reply {
  /** Adds the checks that the model proposed to the contract. */
  readonly accept?: boolean;
  /** Milliseconds since 1970. An answer can't be meant for a wait that opened later. */
  readonly givenAt?: number;
  /** Opens a new context first. */
  readonly compact?: boolean;
  /** Attached to the message. */
  readonly material?: string;
  readonly images?: readonly Image[];
  /** The message is no answer: it takes the place of whatever the run waits for. */
  readonly overtakes?: boolean;
  /** A denial's reason is read first: the reply's other calls that have not started are skipped. */
  readonly steers?: boolean;
  /** Changes the contract in ways that no flag can. */
  readonly revise?: (contract: Contract) => Contract;
  /** Journals the news, and takes no step. */
  readonly stay?: boolean;
}

/** What is different about a run once it is resumed. */
interface Turn extends Heard, Pick<ResumeOptions, 'material' | 'images' | 'compact' | 'steers'> {
  readonly resized?: true;
  readonly setup: Setup;
  readonly contract: Contract;
}

export function resumeRun(name: string, options: ResumeOptions, caller: Caller): Promise<Result> {
  return withStore(caller, async (store) => {
    const { run: id } = await findRun(name, store, caller);
    // Held before it is read, so of two answers at once only one meets the wait.
    const journal = await store.hold(id);
    try {
      const log = new Log(await store.entries(id));
      const { state } = log;
      if (state.charter.parent) {
        throw new InputError(
          `Run ${id} works for another. Resume that one: waymark resume ${state.charter.parent}`,
        );
      }
      const turn = turnOf(id, state, options, caller);
      if (turn.answered && state.clock > (options.givenAt ?? Number.POSITIVE_INFINITY)) {
        throw new InputError(
          `Run ${id} has moved on since this answer was given, so nothing was done. See: waymark show ${id}`,
        );
      }
      if (!options.stay && !hasNews(state, turn)) {
        caller.onStarted?.(id);
        return resultOf(id, state);
      }

      const { setup } = turn;
      const place = placeOfRun(id, state.place);
      if (options.always && state.wait?.wait.always) {
        remember(waymarkHome(caller.env), place.workspace, state.wait.wait.always);
      }
      const { config } = await configFor(place, setup.trust, caller);
      // What trust has let in since the run began is the user's decision too.
      const contract = withGrant(turn.contract, options.trust ? (config.boundaries ?? {}) : {});
      return await withParts(
        { run: id, place, setup, contract, config, charter: state.charter },
        caller,
        async (parts) => {
          const usual = state.charter.goal ? GOAL_LIMITS : DEFAULT_LIMITS;
          if (options.maxCost ?? contract.stop.cost !== usual.cost)
            requirePrice(parts, setup.model);
          requireNoSecret(contract, parts);
          if (turn.message) await checkWords(turn.message, parts);
          const nursery = nurseryIn(store, config, caller);
          const run = new Run(id, log, { ...parts, journal, nursery }, caller);
          const events = await eventsOf(id, { ...turn, contract }, state, parts, caller);
          const goal = state.charter.goal && (await import('./goal/amendment.ts'));
          const taskText = await goal?.amendedTask(state.contract, turn.contract, place);
          if (taskText) {
            await run.append(...events.splice(0).filter((one) => !options.stay || isNews(one)));
            await goal?.replaceTask(taskText, run);
          }
          if (options.stay) {
            await run.append(...events.filter(isNews), ...withdrawal(state, contract));
            return resultOf(id, run.state);
          }
          if (log.hasCompacted) {
            const contexts = endedContexts(await store.entries(id));
            await run.slots.get(COMPACTORS).at(-1)?.recover(contexts);
          }
          return conduct(run, events, config, caller);
        },
      );
    } finally {
      await journal.release();
    }
  });
}

function turnOf(id: string, state: State, options: ResumeOptions, caller: Caller): Turn {
  const setup = setupOf(state.setup, options);
  if (setup.model === undefined) throw new InputError('--model must be PROVIDER/ID.');
  const checks = [...accepted(state, options), ...(options.checks ?? [])];
  const contract = amend(state.contract, { ...options, checks });
  return {
    ...hear(id, options.overtakes ? undefined : state.wait?.wait, options, personOf(caller)),
    material: options.material,
    images: options.images,
    compact: options.compact,
    steers: options.steers,
    ...(options.contextWindow !== undefined && { resized: true }),
    setup: { ...setup, model: setup.model },
    contract: options.revise?.(contract) ?? contract,
  };
}

function accepted(state: State, { accept }: ResumeOptions): string[] {
  if (!accept) return [];
  const proposed = proposedChecks(state);
  if (proposed.length === 0)
    throw new InputError('The model has proposed no check, so there is none to accept.');
  return proposed;
}

/** A finished or waiting run that is told nothing new only gives its result again. */
function hasNews(state: State, { answered, message, compact, setup, contract }: Turn): boolean {
  if (answered || message || compact) return true;
  if (isFinished(state)) return demandsDiffer(contract, state.contract);
  if (state.wait) return canonical([setup, contract]) !== canonical([state.setup, state.contract]);
  return true;
}

export function isFinished({ outcome }: State): boolean {
  return outcome?.status === 'verified' || outcome?.status === 'answered';
}

/** A verdict speaks only of the evidence that it was given on. */
function withdrawal(state: State, { evidence, onChange }: Contract): Event[] {
  const { contract } = state;
  const isSame =
    canonical([evidence, onChange]) === canonical([contract.evidence, contract.onChange]);
  if (isSame || !isFinished(state)) return [];
  return [
    { type: 'run.closed', status: 'stopped', reason: 'The checks changed after the last answer.' },
  ];
}

function demandsDiffer(a: Contract, b: Contract): boolean {
  return canonical({ ...a, stop: null }) !== canonical({ ...b, stop: null });
}

/** One append, so that a crash can't keep an answer and lose the message that came with it. */
async function eventsOf(
  id: string,
  turn: Turn,
  state: State,
  parts: Parts,
  caller: Caller,
): Promise<Event[]> {
  const { answered, message, setup, contract, resized } = turn;
  const wasStopped = state.outcome?.status === 'stopped';
  const events: Event[] = answered ? [answered] : [];
  events.push({
    type: 'run.resumed',
    setup,
    resized,
    regrant: wasStopped || message !== undefined,
  });
  if (turn.compact) events.push({ type: 'compaction.requested', reason: 'the user asked for it' });
  // A new round reads the notes again, which the user may have edited.
  if (wasStopped && state.charter.goal)
    events.push({ type: 'compaction.requested', reason: 'the goal was stopped and resumed' });

  if (canonical(contract) !== canonical(state.contract)) {
    events.push({ type: 'contract.amended', contract, by: personOf(caller) });
  }
  if (demandsDiffer(contract, state.contract)) {
    const briefing = await briefingOf(
      contract,
      state.place.cwd,
      parts.kernel.slots(),
      state.charter,
    );
    const text = fromWaymark(`The user has amended the contract.\n${briefing}`);
    events.push({ type: 'note.added', topic: 'contract', text });
  }

  if (answered?.answer.approved && answered.answer.text) {
    const text = fromWaymark(`The user approved, and added: ${answered.answer.text}`);
    events.push({ type: 'note.added', topic: 'remark', text });
  }

  if (turn.steers && answered?.answer.approved === false && answered.answer.text)
    events.push(...callsBesideDenied(state));

  if (message !== undefined) {
    if (!answered) events.push(...overtakenCalls(state.conversation.pending));
    const outputs = outputsFolder(waymarkHome(caller.env), id);
    events.push({
      type: 'user.said',
      text: message,
      material: attach(turn.material, parts, outputs),
      images: turn.images,
    });
  } else if (wasStopped) {
    events.push({ type: 'note.added', topic: 'resumed', text: fromWaymark(GO_ON) });
  }
  return events;
}

/** What remains to be told to a run that doesn't go on yet. */
function isNews(event: Event): boolean {
  if (event.type === 'note.added') return event.topic !== 'resumed';
  return event.type !== 'run.resumed';
}

function callsBesideDenied({ wait, conversation: { pending } }: State): Event[] {
  const denied = pending.find(({ id }) =>
    [' ', '/'].some((end) => wait?.key.startsWith(`call ${id}${end}`)),
  );
  return denied ? overtakenCalls(pending.filter((call) => call !== denied)) : [];
}

/** The new message may well say not to do what the model was about to. */
function overtakenCalls(pending: readonly PendingCall[]): Event[] {
  return pending
    .filter(({ started }) => !started || started.repeatable)
    .map(({ id, name, started }) => ({
      type: 'call.settled',
      call: id,
      result: (started && (name === RUN_CODE || serverOf(name)) ? endedMidway : skipped)(
        name,
        'the user sent a new message first',
      ),
    }));
}
