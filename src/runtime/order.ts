/** What a plugin asks of a child run. */

import type { Charter } from '../core/children.ts';
import type { Boundaries, Contract, Evidence, Limits } from '../core/contract.ts';
import type { EventOf, Place } from '../core/events.ts';

export interface Order extends Omit<Charter, 'parent' | 'depth' | 'planning'> {
  /** The same key always means the same child, so no crash or wait makes a second one. */
  readonly key: string;
  /** Names it to the user. */
  readonly label: string;
  readonly task: string;
  readonly material?: string;
  readonly evidence?: readonly Evidence[];
  /** These add to the parent's. */
  readonly constraints?: readonly string[];
  readonly protect?: readonly string[];
  /** Counts only where the parent may write anywhere. */
  readonly write?: readonly string[];
  /** Opened to this child alone. Only for what a person has decided, and never a model. */
  readonly opened?: Partial<Pick<Boundaries, 'network' | 'services' | 'env'>>;
  /** The parent's limits hold besides. */
  readonly stop?: Partial<Limits>;
  readonly model?: string;
  readonly baseline?: boolean;
  /** Another workspace, such as a worktree. */
  readonly place?: Place;
  /** A director does the work, and no model. */
  readonly handOver?: Omit<EventOf<'turn.handed'>, 'type'>;
}

/** Beyond what a person has `opened` to it, the child never has more rights than its parent. */
export function contractFor(order: Order, parent: Contract): Contract {
  const { boundaries } = parent;
  const write = order.readOnly ? [] : (boundaries.write ?? order.write);
  const protect = (order.protect ?? []).filter((glob) => !glob.startsWith('!'));
  const open = (key: 'network' | 'services' | 'env'): string[] => [
    ...new Set([...boundaries[key], ...(order.opened?.[key] ?? [])]),
  ];
  return {
    result: order.task,
    evidence: order.evidence ?? [],
    // The project's checks are the parent's to run, on the work as a whole.
    onChange: [],
    constraints: [...new Set([...parent.constraints, ...(order.constraints ?? [])])],
    boundaries: {
      ...boundaries,
      write,
      protect: [...boundaries.protect, ...protect],
      network: open('network'),
      services: open('services'),
      env: open('env'),
    },
    stop: { ...parent.stop, ...order.stop },
  };
}

export function charterFor(order: Order, parent: string, inherited: Charter): Charter {
  const allowed = inherited.role?.tools;
  const wanted = order.role?.tools ?? allowed;
  const tools = allowed ? wanted?.filter((tool) => allowed.includes(tool)) : wanted;
  const without = [...(inherited.role?.without ?? []), ...(order.role?.without ?? [])];
  const scopes = [...(inherited.role?.scopes ?? []), ...(order.role?.scopes ?? [])];
  const role = order.role ?? (inherited.role && { name: order.label });
  return {
    parent,
    depth: (inherited.depth ?? 0) + 1,
    role: role && { ...role, tools, without, scopes },
    readOnly: order.readOnly || inherited.readOnly,
    variables: { ...inherited.variables, ...order.variables },
    since: order.since ?? inherited.since,
    claims: order.claims,
    unaudited: order.unaudited,
  };
}
