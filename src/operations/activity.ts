import type { Child } from '../core/children.ts';
import type { Entry, EventOf, Inner } from '../core/events.ts';
import { inputOf } from '../core/gist.ts';
import type { Json } from '../core/json.ts';
import { callsOf, textOf } from '../core/messages.ts';
import { PLAN } from '../core/wording.ts';

/**
 * What a run does, as programs are told of it. This shape is public, and the journal's is not, so
 * that the journal is free to change.
 */
export type Activity =
  | { readonly type: 'user' | 'text' | 'note' | 'plan' | 'progress'; readonly text: string }
  | { readonly type: 'compacted'; readonly reason: string }
  | { readonly type: 'round'; readonly round: number; readonly reason: string }
  | { readonly type: 'call'; readonly id: string; readonly tool: string; readonly input: Json }
  | {
      readonly type: 'call_result';
      readonly id: string;
      readonly text: string;
      readonly error?: string;
    }
  | {
      readonly type: 'evidence';
      readonly when: 'baseline' | 'claim';
      readonly kind: string;
      readonly subject: string;
      readonly held: boolean;
    }
  /** A subagent or a stage begins, or has ended with a status. */
  | ({ readonly type: 'child' } & Pick<Child, 'run' | 'label'> & Partial<Child>)
  | { readonly type: 'wait'; readonly id: string; readonly text: string }
  | {
      readonly type: 'answer';
      readonly id: string;
      readonly by: string;
      readonly approved?: boolean;
      readonly text?: string;
    };

export function activitiesOf({ event }: Entry): Activity[] {
  switch (event.type) {
    case 'user.said':
      return [{ type: 'user', text: event.text }];
    case 'note.added':
    case 'claim.rejected':
      return [{ type: 'note', text: event.text.replace(/^<waymark>\n|\n<\/waymark>$/g, '') }];
    case 'text.kept':
      return event.key === PLAN ? [{ type: 'plan', text: event.text ?? '' }] : [];
    case 'context.opened':
      return ofOpening(event);
    case 'model.replied': {
      const text = textOf(event.reply.parts).trim();
      const calls = callsOf(event.reply.parts).map(
        ({ id, name, arguments: written }): Activity => ({
          type: 'call',
          id,
          tool: name,
          input: inputOf(written),
        }),
      );
      return text === '' ? calls : [{ type: 'text', text }, ...calls];
    }
    case 'call.started':
      return ofInner(event.call, event.inner);
    case 'child.started':
      return [{ type: 'child', run: event.run, label: event.label }];
    case 'child.rested': {
      const { run, label, status, steps, usage } = event;
      return [{ type: 'child', run, label, status, steps, usage }];
    }
    case 'call.settled':
      return [
        ...ofInner(event.call, event.refused),
        { type: 'call_result', id: event.call, text: event.result.text, error: event.result.error },
      ];
    case 'evidence.checked': {
      const { kind, subject } = event.evidence;
      return [{ type: 'evidence', when: event.when, kind, subject, held: event.finding.held }];
    }
    case 'wait.opened':
      return [{ type: 'wait', id: event.wait.id, text: event.wait.text }];
    case 'wait.answered':
      return [{ type: 'answer', id: event.wait, ...event.answer }];
    default:
      return [];
  }
}

const FIRST_SHOWN = 10;
const THEN_EVERY = 100;

/** Code may make a thousand calls. A person is shown the first few, and then a running count. */
export function foldOf(call: string): { readonly line?: string } | undefined {
  const number = Number(/\/(\d+)$/.exec(call)?.[1] ?? 0);
  if (number <= FIRST_SHOWN) return undefined;
  if (number === FIRST_SHOWN + 1)
    return { line: '… more calls: `waymark show --json` has them all' };
  return number % THEN_EVERY === 0 ? { line: `… ${number} calls` } : {};
}

function ofInner(id: string, inner: Inner | undefined): Activity[] {
  return inner ? [{ type: 'call', id, tool: inner.tool, input: inner.input }] : [];
}

function ofOpening({ seed, reason, round, report }: EventOf<'context.opened'>): Activity[] {
  if (round === undefined) return seed.length > 0 ? [{ type: 'compacted', reason }] : [];
  const begun: Activity = { type: 'round', round, reason };
  return report ? [{ type: 'progress', text: report }, begun] : [begun];
}
