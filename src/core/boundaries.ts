import type { Boundaries, Contract, Evidence } from './contract.ts';
import type { Place } from './events.ts';
import type { Planning } from './planning.ts';

const STRYKER_CONFIG = './{.stryker,stryker}.{conf,config}.*';

/** What lies beyond a run's boundaries, and is opened to it. */
export interface Grant {
  readonly network?: readonly string[];
  readonly services?: readonly string[];
  /** The command runs outside the sandbox. */
  readonly unconfined?: boolean;
}

/** The contract's boundaries, and the files that define the task, which no run may rewrite. */
export function boundariesOf(
  { boundaries, evidence }: Contract,
  place: Place,
  planning?: Planning,
): Boundaries {
  const { taskFile, workspace, notes } = place;
  const folder = planning?.folder ?? (notes && `${workspace}/${notes}`);
  const isOpened = (path: string): boolean =>
    (boundaries.write ?? []).some(
      (glob) => glob === path || (glob.endsWith('/**') && path.startsWith(glob.slice(0, -2))),
    );
  const yardsticks = evidence.flatMap((one) =>
    one.kind !== 'mutation' && isOpened(one.subject) ? [] : yardsticksOf(one),
  );
  return {
    ...boundaries,
    ...(boundaries.write && folder && { write: [...boundaries.write, `${folder}/**`] }),
    protect: [...boundaries.protect, ...yardsticks, ...(taskFile ? [taskFile] : [])],
  };
}

/** A schema or a source that the run could rewrite would prove nothing. */
function yardsticksOf(evidence: Evidence): string[] {
  if (evidence.kind === 'schema') return evidence.inline ? [] : [fromHere(evidence.subject)];
  if (evidence.kind === 'scenarios' && !evidence.draft) return [fromHere(evidence.subject)];
  if (evidence.kind === 'mutation') return [STRYKER_CONFIG];
  if (evidence.kind !== 'quotes') return [];
  const isGlob = /[*?[{]/.test(evidence.subject);
  return [
    fromHere(evidence.subject),
    ...(isGlob && evidence.of ? [`!${fromHere(evidence.of)}`] : []),
  ];
}

function fromHere(path: string): string {
  return /[/\\]/.test(path) ? path : `./${path}`;
}

export function mergeGrants(grants: readonly (Grant | undefined)[]): Grant {
  return {
    network: [...new Set(grants.flatMap((grant) => grant?.network ?? []))],
    services: [...new Set(grants.flatMap((grant) => grant?.services ?? []))],
    unconfined: grants.some((grant) => grant?.unconfined),
  };
}

/** Hosts and services join the contract. Leaving the sandbox never does. */
export function withGrant(contract: Contract, grant: Grant): Contract {
  const { network = [], services = [] } = mergeGrants([contract.boundaries, grant]);
  return { ...contract, boundaries: { ...contract.boundaries, network, services } };
}
