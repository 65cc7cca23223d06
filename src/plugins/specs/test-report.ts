/** Reads which tests ran, from Cucumber's messages or from JUnit XML. */

import type { Envelope } from '@cucumber/messages';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { signatureOf } from './gherkin.ts';

export interface TestResult {
  readonly name: string;
  /** Its class, in JUnit XML. */
  readonly group?: string;
  /** Which scenario's case it is, where Cucumber ran it. */
  readonly signature?: string;
  readonly status: (typeof WORST_FIRST)[number];
}

const WORST_FIRST = ['failed', 'ambiguous', 'undefined', 'pending', 'skipped', 'passed'] as const;

export function parseTestReport(report: string): TestResult[] {
  const text = report.trim();
  if (!text.startsWith('<')) return fromMessages(text);
  // Runners copy colour codes into their XML, where no control character may stand.
  return fromJunit(parseXml(text.replace(/[^\P{Cc}\t\r\n]/gu, '')).children);
}

function fromJunit(nodes: readonly unknown[]): TestResult[] {
  return nodes
    .filter((node) => node instanceof XmlElement)
    .flatMap((element) => {
      if (element.name !== 'testcase') return fromJunit(element.children);
      const { name = '', classname } = element.attributes;
      return { name, group: classname, status: junitStatus(element) };
    });
}

function junitStatus({ attributes, children }: XmlElement): TestResult['status'] {
  const marks = children.filter((node) => node instanceof XmlElement).map(({ name }) => name);
  if (marks.includes('failure') || marks.includes('error')) return 'failed';
  const wasLeftOut = /^(notrun|skipped|disabled|untested)$/.test(attributes['status'] ?? '');
  return marks.includes('skipped') || wasLeftOut ? 'skipped' : 'passed';
}

function fromMessages(text: string): TestResult[] {
  const messages = text.split(/\n+/).map((line) => JSON.parse(line) as Envelope);
  const all = <Key extends keyof Envelope>(key: Key): NonNullable<Envelope[Key]>[] =>
    messages.flatMap((message) => message[key] ?? []) as NonNullable<Envelope[Key]>[];
  if (all('testRunFinished').length === 0) throw new Error('it shows no run that finished.');

  const pickles = new Map(all('pickle').map((pickle) => [pickle.id, pickle]));
  const ofCase = new Map(all('testCase').map(({ id, pickleId }) => [id, pickles.get(pickleId)]));
  const steps = Map.groupBy(all('testStepFinished'), (step) => step.testCaseStartedId);
  const lastAttempts = new Set(
    all('testCaseFinished').flatMap((one) => (one.willBeRetried ? [] : one.testCaseStartedId)),
  );
  return all('testCaseStarted').flatMap(({ id, testCaseId }) => {
    const pickle = ofCase.get(testCaseId);
    if (!pickle || !lastAttempts.has(id)) return [];
    const seen = steps.get(id)?.map((step) => step.testStepResult.status.toLowerCase());
    const status = WORST_FIRST.find((one) => seen?.includes(one)) ?? 'skipped';
    return { name: pickle.name, signature: signatureOf(pickle), status };
  });
}
