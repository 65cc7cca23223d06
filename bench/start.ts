/** From the spawn to the arrival of the first request, and that request's size. */

import { interleave, type Row } from './row.ts';
import { atSite, MODELS, type Scenario, timeBareNode } from './site.ts';

const CONFIG = 'checks:\n  - npm test\nstop:\n  steps: 100\n';

function start(name: string, scenario: Scenario): Row {
  return {
    name: `start: ${name}`,
    unit: 'ms',
    target: 2.5,
    measure: (rounds) =>
      atSite(scenario, (site) =>
        interleave(
          rounds,
          () => timeBareNode(site),
          async () => {
            const { at, done } = site.waymark();
            return (await done)[0].at - at;
          },
        ),
      ),
  };
}

function tokens(format: string, model: string): Row {
  return {
    name: `tokens: ${format}`,
    unit: 'tokens',
    target: 1500,
    measure: () =>
      atSite({ model }, async (site) => {
        const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
        const [first] = await site.waymark().done;
        return { value: countTokens(first.raw) };
      }),
  };
}

export const START_ROWS: Row[] = [
  ...Object.entries(MODELS).map(([format, model]) => start(format, { model })),
  start('project config', { files: { '.agents/waymark.yaml': CONFIG } }),
  start('--check', { flags: ['--check', 'exit 0'] }),
  start('--check --no-baseline', { flags: ['--check', 'exit 0', '--no-baseline'] }),
];

export const TOKEN_ROWS: Row[] = Object.entries(MODELS).map(([format, model]) =>
  tokens(format, model),
);
