import type { Layout, Plugin } from '../../api.ts';

export const instructions =
  (_options: { layout: Layout }): Plugin =>
  () =>
    undefined;
