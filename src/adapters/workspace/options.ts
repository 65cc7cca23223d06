export interface WorkspaceOptions {
  readonly root: string;
  /** Waymark's home, which holds the store. It is never tracked, even inside the root. */
  readonly home: string;
  /** The bytes that the store is pruned to stay within. */
  readonly budget?: number;
  /** The most files and folders that a full snapshot takes on. */
  readonly maxFiles?: number;
  readonly onNotice?: (text: string) => void;
}

export const MB = 1024 * 1024;
export const DEFAULT_BUDGET = 2048 * MB;
export const DEFAULT_MAX_FILES = 300_000;

/** A larger file is tracked by its size and times, and its content is not kept. */
export const LARGEST_KEPT = 16 * MB;
