import { join, resolve } from 'node:path';
import {
  count,
  type Finding,
  InputError,
  isObject,
  type RunContext,
  type ScenariosEvidence,
} from '../../api.ts';
import { orNothing } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { jsonIn } from '../../machinery/json-in.ts';
import { type Feature, parseFeature, type Scenario } from './gherkin.ts';
import { filesInScope } from './scope.ts';
import { parseTable, type Review, type Row, reviewTable } from './table.ts';
import { parseTestReport } from './test-report.ts';
import { installed, type Launch, runTool } from './tool-run.ts';
import { bullets, HEADER, NO_CUCUMBER, scenariosRule } from './wording.ts';

export function describeScenarios(evidence: ScenariosEvidence, cwd: string): string {
  if (!evidence.draft) launchOf(evidence, cwd);
  return scenariosRule(evidence);
}

export async function checkScenarios(
  evidence: ScenariosEvidence,
  run: RunContext,
): Promise<Finding> {
  const { subject, of, changed, draft } = evidence;
  const { scenarios, faults } = await readFeatures(evidence, run);
  if (faults.length > 0) return { held: false, output: bullets(faults) };
  if (scenarios.length === 0) {
    const files = changed ? 'new or changed .feature file' : '.feature file';
    return { held: false, output: `No ${files} in ${subject} holds a scenario.` };
  }

  const text = of === undefined ? run.answer : orNothing(() => readUserText(resolve(run.cwd, of)));
  const rows = parseTable(tableIn(text ?? ''));
  if (rows.length === 0) {
    const output = `${of ?? 'Your answer'} holds no Markdown table with the columns ${HEADER}`;
    return { held: false, output };
  }

  // A table that is wrong about the scenarios is not worth a run of the tests.
  const onPaper = reviewTable(rows, scenarios);
  if (onPaper.faults.length > 0) return { held: false, output: bullets(onPaper.faults) };
  if (!draft) return checkAgainstTests(evidence, rows, scenarios, run);
  await noteGaps(subject, onPaper, run);
  return { held: true, output: `The table has all of ${count(scenarios.length, 'scenario')}.` };
}

async function checkAgainstTests(
  evidence: ScenariosEvidence,
  rows: readonly Row[],
  scenarios: readonly Scenario[],
  run: RunContext,
): Promise<Finding> {
  const ran = await runTool(launchOf(evidence, run.cwd), parseTestReport, run);
  const { items: tests, exitCode, fails } = ran;
  if (!ran.hasReport) return fails('The tests wrote no report to $WAYMARK_REPORT.');
  if (!tests) return fails('The tests gave no result.');

  const failed = tests.filter(({ status }) => status === 'failed' || status === 'ambiguous');
  if (failed.length > 0) {
    const names = bullets([...new Set(failed.map(({ name }) => name))]);
    return fails(`These failed, which no Gap can excuse:\n${names}`);
  }
  const review = reviewTable(rows, scenarios, tests);
  if (review.faults.length > 0) return fails(bullets(review.faults));
  // Cucumber exits 1 for an undefined or pending step, which the table may have explained.
  const isExplained = tests.some(({ status }) => status === 'undefined' || status === 'pending');
  if (exitCode !== 0 && !isExplained) return fails(`No test failed, but the exit was ${exitCode}.`);

  await noteGaps(evidence.subject, review, run);
  const passed = tests.filter(({ status }) => status === 'passed').length;
  return { held: true, output: `${passed} of ${count(tests.length, 'test')} passed.` };
}

/** Where a schema asks for JSON, the table is one of its fields. */
function tableIn(text: string): string {
  const json = orNothing(() => jsonIn(text).json);
  return isObject(json) && typeof json['table'] === 'string' ? json['table'] : text;
}

async function readFeatures(evidence: ScenariosEvidence, run: RunContext): Promise<Feature> {
  const features = (await filesInScope(evidence, run))
    .filter(({ file }) => /\.feature$/i.test(file))
    .map(({ file }): Feature => {
      const source = orNothing(() => readUserText(resolve(run.cwd, file)));
      if (source === undefined)
        return { scenarios: [], faults: [`${file} can't be read as text.`] };
      return parseFeature(source, file);
    });
  return {
    scenarios: features.flatMap(({ scenarios }) => scenarios),
    faults: features.flatMap(({ faults }) => faults),
  };
}

function launchOf({ command, timeout }: ScenariosEvidence, cwd: string): Launch {
  if (command) return { script: command, label: command, timeout };
  const cucumber = installed('@cucumber/cucumber', cwd);
  if (!cucumber) throw new InputError(NO_CUCUMBER);
  const program = JSON.stringify(join(cucumber, 'bin', 'cucumber.js'));
  const module = `
    import { pathToFileURL } from 'node:url';
    process.argv.push('--format', '"message":"' + process.env.WAYMARK_REPORT + '"');
    await import(pathToFileURL(${program}));`;
  return { module, label: 'Cucumber', timeout };
}

function noteGaps(subject: string, { gaps }: Review, run: RunContext): Promise<void> {
  const text = `Gaps, with the model's reasons: ${gaps.join('; ')}.`;
  return run.caveat(`specs.gaps ${subject}`, gaps.length > 0 ? text : undefined);
}
