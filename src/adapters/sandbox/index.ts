import type { Layout } from '../../core/events.ts';
import type { Shell } from '../../core/ports.ts';
import { openShell, type ShellOptions } from '../shell/index.ts';

export interface SandboxOptions {
  readonly shell: ShellOptions;
  readonly layout: Layout;
  readonly enabled: boolean;
  /** Globs from the workspace's root that commands may not read, and may not change. */
  readonly hidden: readonly string[];
  readonly readOnly: readonly string[];
  readonly notice: (text: string) => void;
}

export function openSandbox(options: SandboxOptions): Shell {
  return openShell(options.shell);
}
