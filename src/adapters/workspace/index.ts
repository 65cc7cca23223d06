import type { Workspace } from '../../core/ports.ts';
import type { WorkspaceOptions } from './options.ts';

export type { WorkspaceOptions };

/** Loads and opens nothing until it is first used. Calls run one at a time, in the order made. */
export function openWorkspace(options: WorkspaceOptions): Workspace {
  let opened: Workspace | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => undefined);
    return result;
  }

  function use<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    return inTurn(async () => {
      opened ??= await (await import('./workspace.ts')).loadWorkspace(options);
      return work(opened);
    });
  }

  return {
    snapshot: (previous, only) => use((workspace) => workspace.snapshot(previous, only)),
    diff: (from, to) => use((workspace) => workspace.diff(from, to)),
    list: (tree) => use((workspace) => workspace.list(tree)),
    read: (version) => use((workspace) => workspace.read(version)),
    restore: (path, version, root) => use((workspace) => workspace.restore(path, version, root)),
    close: () =>
      inTurn(async () => {
        const closing = opened;
        opened = undefined;
        await closing?.close();
      }),
  };
}
