/** Reads a report in the JSON of Stryker's mutation testing schema, which other tools write too. */

import * as z from 'zod/mini';
import { digest } from '../../api.ts';
import { firstChars } from '../../machinery/clip.ts';

export interface Mutant {
  /** The same for as long as its place and its change are. */
  readonly id: string;
  /** `untried` ones were excluded, or could not be built or run. */
  readonly fate: 'killed' | 'alive' | 'untried';
  /** Its place, its change and its fate, in one line. */
  readonly text: string;
}

const LONGEST_CODE = 100;

const position = z.object({ line: z.number(), column: z.number() });

const MUTANT = z.object({
  mutatorName: z.string(),
  replacement: z.optional(z.string()),
  status: z.string(),
  location: z.object({ start: position, end: position }),
});

const REPORT = z.object({
  files: z.record(z.string(), z.object({ source: z.string(), mutants: z.array(MUTANT) })),
});

export function parseMutants(report: string): Mutant[] {
  const { data } = REPORT.safeParse(JSON.parse(report));
  if (!data) throw new Error('it does not fit the mutation testing report schema.');
  return Object.entries(data.files).flatMap(([file, { source, mutants }]) => {
    const lines = source.split(/\r?\n/);
    return mutants
      .toSorted((a, b) => a.location.start.line - b.location.start.line)
      .map((mutant) => mutantOf(mutant, file, lines));
  });
}

function mutantOf(mutant: z.infer<typeof MUTANT>, file: string, lines: readonly string[]): Mutant {
  const { mutatorName, replacement = mutatorName, status, location } = mutant;
  const { start, end } = location;
  const original = [
    ...lines.slice(start.line - 1, end.line - 1),
    lines[end.line - 1]?.slice(0, end.column - 1) ?? '',
  ]
    .join('\n')
    .slice(start.column - 1);
  const place = `${file}:${start.line}:${start.column}`;
  const change = `${quoted(original)} became ${quoted(replacement)}`;
  const outcome = status === 'NoCoverage' ? 'no test reaches it' : 'no test failed';
  return {
    id: `m${digest(`${place} ${original} ${replacement}`).slice(-7)}`,
    fate: fateOf(status),
    text: `${place} ${change}, and ${outcome}`,
  };
}

function fateOf(status: string): Mutant['fate'] {
  if (status === 'Killed' || status === 'Timeout') return 'killed';
  return ['Ignored', 'CompileError', 'RuntimeError'].includes(status) ? 'untried' : 'alive';
}

function quoted(code: string): string {
  const line = code.replace(/\s+/g, ' ');
  return `\`${firstChars(line, LONGEST_CODE)}${line.length > LONGEST_CODE ? '…' : ''}\``;
}
