export type WorkspaceErrorCode =
  /** The tree or the content has been pruned. */
  | 'SNAPSHOT_GONE'
  /** The file was too large or unreadable, so there is nothing to put back. */
  | 'SNAPSHOT_NOT_KEPT'
  | 'SNAPSHOT_DAMAGED'
  | 'SNAPSHOT_FORMAT'
  /** A full disk, no permission, or a lock that is never released. */
  | 'SNAPSHOT_UNAVAILABLE'
  | 'RESTORE_REFUSED'
  | 'WORKSPACE_TOO_LARGE';

export class WorkspaceError extends Error {
  override name = 'WorkspaceError';
  readonly code: WorkspaceErrorCode;

  constructor(code: WorkspaceErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function gone(what: string): WorkspaceError {
  return new WorkspaceError(
    'SNAPSHOT_GONE',
    `${what} is no longer stored: old snapshots are pruned to save space.`,
  );
}

export function damaged(file: string, detail: string): WorkspaceError {
  return new WorkspaceError(
    'SNAPSHOT_DAMAGED',
    `The snapshot store ${file} is damaged (${detail}). ` +
      'Move its folder aside to start a new one; earlier runs can then not be undone.',
  );
}
