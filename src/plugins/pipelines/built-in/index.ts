import actions from './actions.yaml?raw';

/** By name. They are written just as users write theirs. */
export const BUILT_IN: Readonly<Record<string, string>> = {
  actions,
};
