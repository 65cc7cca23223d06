import type { Layout, Plugin } from '../../api.ts';
import type { Rules } from '../../machinery/rules.ts';

export interface PermissionsOptions {
  readonly layout: Layout;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly rules: Rules;
}

export const permissions =
  (_options: PermissionsOptions): Plugin =>
  () =>
    undefined;
