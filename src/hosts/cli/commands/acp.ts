import { setupOf } from '../../../settings/contract.ts';
import { serveEditor } from '../../acp/index.ts';
import type { Arguments } from '../command.ts';
import { interruption, taskOptions } from '../headless.ts';

export async function acp(given: Arguments): Promise<number> {
  const options = { ...taskOptions(given), baseline: !given.has('no-baseline') };
  // A bad flag is refused now, and not with each message.
  setupOf({}, options);
  await serveEditor(options, interruption());
  return 0;
}
