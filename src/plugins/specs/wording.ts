import type { MutationEvidence, ScenariosEvidence } from '../../api.ts';

const MOST_LISTED = 40;

export const HEADER = '| Requirement | Scenario | Test | Gap |';

export const NO_CUCUMBER =
  'Scenarios need a runner, and this project has none. Run `npm install -D @cucumber/cucumber`, ' +
  'or set `runners.scenarios` in .agents/waymark.yaml to a command that writes JUnit XML to ' +
  '$WAYMARK_REPORT, and trust the project.';

export const NO_STRYKER =
  'Mutation testing needs a tool, and this project has none. Run `npm install -D ' +
  '@stryker-mutator/core` and `npx stryker init`, or set `runners.mutation` in ' +
  '.agents/waymark.yaml to a command, and trust the project.';

export const NO_MUTANTS =
  'No mutant was killed, so nothing shows that the tests would notice a fault. ' +
  "Only the product's source is mutated: not tests, step definitions or config.";

export const EQUIVALENTS =
  'Where no input could tell a mutant from the original, remove the needless code, or else put a ' +
  'line "Equivalent ID: REASON" in your answer. The user is asked whether they agree.';

export function scenariosRule({ subject, of, changed, draft, command }: ScenariosEvidence): string {
  const files = `the ${changed ? 'new and changed ' : ''}.feature files in ${subject}`;
  const test = command
    ? `Under Test, name the test that plays the scenario, as \`${command}\` reports it; leave it empty if it has the scenario's name.`
    : 'Leave Test empty: Waymark runs Cucumber itself.';
  const lines = draft
    ? ['Leave Test empty.', 'Leave Gap empty, unless a requirement has no scenario: then say why.']
    : [
        test,
        'No test may fail. Skipped, pending, undefined or filtered-out scenarios are not passes.',
        'Leave Gap empty, unless a requirement has no scenario that passes: then say why.',
      ];
  return [
    `${of ?? 'your answer'} holds a Markdown table with the columns ${HEADER}, and it is true.`,
    `Each scenario of ${files} has a row, with its exact name and the requirement that it shows.`,
    ...lines,
    'The user sees every gap.',
  ].join('\n  ');
}

export function mutationRule({ subject, changed, command }: MutationEvidence): string {
  const where = subject === '**' ? '' : ` in ${subject}`;
  const tool = command ? `\`${command}\`` : 'Stryker';
  return `the tests kill every mutant that ${tool} makes of the ${changed ? 'new and changed ' : ''}source${where}. Waymark runs it, and sends you the survivors. Don't turn mutants off`;
}

export function bullets(items: readonly string[]): string {
  const more = items.length - MOST_LISTED;
  const shown = [...items.slice(0, MOST_LISTED), ...(more > 0 ? [`and ${more} more`] : [])];
  return shown.map((item) => `- ${item}`).join('\n');
}
