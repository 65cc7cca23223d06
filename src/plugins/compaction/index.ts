import type { Layout, Plugin } from '../../api.ts';

export const compaction =
  (_options: { layout: Layout }): Plugin =>
  () =>
    undefined;
