import type { Planning, Plugin } from '../../api.ts';
import { type ContractFrom, review } from './review.ts';
import { instructions } from './wording.ts';

/** Has a run that only plans interview the user, and holds its claim until they approve the plan. */
export const planner =
  (planning: Planning, contractFrom: ContractFrom): Plugin =>
  (host) => {
    host.system(({ cwd }) => [
      { kind: 'system', label: 'planning', text: instructions(planning, cwd) },
    ]);
    host.audit((run) => review(planning, contractFrom, run));
  };
