import type { Role } from '../../core/children.ts';

/** A role as its file describes it. */
export interface RoleCard extends Role {
  /** When to choose it. */
  readonly description: string;
  readonly readOnly?: boolean;
  /** `PROVIDER/ID`, an id alone, or an alias such as `haiku`. */
  readonly model?: string;
  readonly steps?: number;
  /** It works in a git worktree of its own. */
  readonly worktree?: boolean;
}
