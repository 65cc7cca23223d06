import actions from './actions.yaml?raw';
import change from './change.yaml?raw';
import feature from './feature.yaml?raw';
import report from './report.yaml?raw';

/** By name. They are written just as users write theirs. */
export const BUILT_IN: Readonly<Record<string, string>> = {
  actions,
  change,
  feature,
  report,
};
