import type { Boundaries } from '../../core/contract.ts';
import type { Layout } from '../../core/events.ts';
import type { PluginSandbox } from '../../core/plugin-ports.ts';
import type { Sandbox } from '../../core/ports.ts';
import type { Launch, Script, ShellOptions } from '../shell/options.ts';
import type { Access } from './access.ts';

export interface SandboxOptions {
  readonly shell: ShellOptions;
  readonly layout: Layout;
  readonly enabled: boolean;
  /** Globs from the workspace's root that commands may not read, and may not change. */
  readonly hidden: readonly string[];
  readonly readOnly: readonly string[];
  /** Only checks may write to the workspace, and no command leaves the sandbox. */
  readonly frozen?: boolean;
  /** Takes the place of the system's. */
  readonly plugged?: PluginSandbox;
  readonly notice: (text: string) => void;
}

export type Limits = Pick<Boundaries, 'write' | 'protect' | 'network' | 'services'>;

/** One system's way to confine commands. */
export interface Backend extends Omit<Sandbox, 'held'> {
  wrap(launch: Launch, command: Script, access: Access): Promise<Launch>;
  close(): Promise<void>;
}

/** Its message says why there is no sandbox, and the fix. */
export class NoSandbox extends Error {}
