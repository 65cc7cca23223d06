import type { Layout, Plugin } from '../../api.ts';

export const integrity =
  (_options: { layout: Layout }): Plugin =>
  () =>
    undefined;
