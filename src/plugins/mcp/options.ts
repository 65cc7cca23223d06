import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { JsonObject } from '../../api.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Where servers are named. */
export interface Source {
  /** The file, or else what messages call the source. */
  readonly path: string;
  /** For a source that is no file. */
  readonly servers?: JsonObject;
  /** It needs no trust. */
  readonly isOwn: boolean;
  /** Such as a pack's root. */
  readonly variables?: Readonly<Record<string, string>>;
}

/** Starts a program that can't outlive Waymark. `end` also ends all that it started. */
export type Tether = (
  argv: readonly [string, ...string[]],
  options: { cwd: string; env: Variables },
) => Promise<{ child: ChildProcessWithoutNullStreams; end(): Promise<void> }>;

/** What servers run in. */
export interface Site {
  readonly home: string;
  readonly workspace: string;
  readonly env: Variables;
  readonly tether: Tether;
  /** Waymark's, as it tells a server. */
  readonly version: string;
  /** Whose logins count, where one home serves several people. */
  readonly owner?: string;
}

/** Gives the part of this name again while its settings are equal. The lender closes it. */
export type Lend = <Part extends { close(): Promise<void> }>(
  name: string,
  settings: object,
  open: () => Part,
) => Part;

export interface McpOptions {
  readonly sources: readonly Source[];
  readonly site: Site;
  /** Without it, servers end when the plugin is unloaded. */
  readonly lend?: Lend;
  readonly isTrusted: () => Promise<boolean>;
  readonly notice: (text: string) => void;
  /** Has a value masked from now on. */
  readonly hide: (name: string, value: string) => void;
}
