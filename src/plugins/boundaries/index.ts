import type { Layout, Plugin } from '../../api.ts';

export const boundaries =
  (_options: { layout: Layout; denied: readonly string[] }): Plugin =>
  () =>
    undefined;
