/** Just enough of a Makefile to follow a target to its commands. */

export interface Rule {
  readonly targets: readonly string[];
  readonly needs: readonly string[];
  /** With simple variables filled in. */
  readonly recipe: readonly string[];
  readonly text: string;
}

const VARIABLE = /^(?:export +)?([\w.]+) *(?::{1,2}|\?)?= *(.*)$/gm;
const RULE = /^([^\s#:=][^:=\n]*)::?(?![:=])([^;\n]*)(?:;(.*))?((?:\n+\t.*)*)/gm;

export function rulesOf(makefile: string): Rule[] {
  const variables = variablesOf(makefile);
  const filled = (text: string): string =>
    text.replace(/\$\$|\$[({](\w+)[)}]/g, (_, name?: string) => {
      if (name === undefined) return '$';
      return name === 'MAKE' ? 'make' : (variables.get(name)?.value ?? '');
    });
  const words = (text: string): string[] => filled(text).split(/\s+/).filter(Boolean);

  return [...joined(makefile).matchAll(RULE)].map(
    ([text, targets = '', needs = '', inline = '', lines = '']) => ({
      targets: words(targets),
      needs: words(needs),
      recipe: `${inline}${lines}`.split('\n').map((line) => filled(line).replace(/^[\s@+-]+/, '')),
      text,
    }),
  );
}

/** The original, with the rules that a check asks for and that it lacked, and their variables. */
export function withNewRules(before: string, now: string, wanted: ReadonlySet<string>): string {
  const known = new Set(rulesOf(before).flatMap(({ targets }) => targets));
  const rules = rulesOf(now).filter(
    ({ targets }) =>
      targets.some((one) => wanted.has(one)) && !targets.some((one) => known.has(one)),
  );
  if (rules.length === 0) return before;

  const old = variablesOf(before);
  const used = rules.map(({ text }) => text).join('\n');
  const variables = [...variablesOf(now)]
    .filter(([name]) => !old.has(name) && used.includes(name))
    .map(([, { line }]) => line);
  const phony = `.PHONY: ${rules.flatMap(({ targets }) => targets).join(' ')}`;
  return `${[before.trimEnd(), ...variables, phony, used].join('\n')}\n`;
}

function variablesOf(makefile: string): Map<string, { value: string; line: string }> {
  const found = [...joined(makefile).matchAll(VARIABLE)];
  return new Map(found.map(([line, name = '', value = '']) => [name, { value, line }]));
}

function joined(makefile: string): string {
  return makefile.replace(/\\\n\s*/g, ' ');
}
