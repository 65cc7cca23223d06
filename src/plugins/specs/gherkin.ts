import { basename } from 'node:path';
import { AstBuilder, compile, GherkinClassicTokenMatcher, Parser } from '@cucumber/gherkin';
import type { GherkinDocument, Pickle } from '@cucumber/messages';
import { canonical, messageOf } from '../../api.ts';

export interface Scenario {
  readonly name: string;
  /** As `FILE:LINE`. */
  readonly place: string;
  /** The signature of each of its cases. An outline has one for each example. */
  readonly cases: readonly string[];
}

export interface Feature {
  readonly scenarios: readonly Scenario[];
  readonly faults: readonly string[];
}

/** Tells a case from every other, in the messages of any Cucumber, whatever ids and paths it uses. */
export function signatureOf({ uri, name, steps }: Pickle): string {
  const file = basename(uri.replaceAll('\\', '/'));
  return canonical([file, name, steps.map(({ text }) => text)]);
}

export function parseFeature(source: string, file: string): Feature {
  let ids = 0;
  const newId = (): string => String(ids++);
  let document: GherkinDocument;
  try {
    document = new Parser(new AstBuilder(newId), new GherkinClassicTokenMatcher()).parse(source);
  } catch (error) {
    const hint = 'Keywords that are not English need a first line such as "# language: zh-CN".';
    return {
      scenarios: [],
      faults: [`${file} is not valid Gherkin. ${hint}\n${messageOf(error)}`],
    };
  }

  const pickles = compile(document, file, newId);
  const written = (document.feature?.children ?? [])
    .flatMap(({ rule, scenario }) => rule?.children.map((one) => one.scenario) ?? [scenario])
    .filter((scenario) => scenario !== undefined);
  const faults: string[] = [];
  const scenarios = written.map(({ id, name, location, steps }) => {
    const place = `${file}:${location.line}`;
    const cases = pickles.filter(({ astNodeIds }) => astNodeIds[0] === id).map(signatureOf);
    // Cucumber reports no failure for a scenario without steps or examples.
    if (name === '') faults.push(`The scenario at ${place} has no name.`);
    if (steps.length === 0) faults.push(`The scenario at ${place} has no steps.`);
    if (cases.length === 0) faults.push(`The outline at ${place} has no examples.`);
    return { name, place, cases };
  });
  return { scenarios, faults };
}
