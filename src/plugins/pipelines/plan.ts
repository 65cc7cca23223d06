import type { Json } from '../../api.ts';
import type { Stage } from './format.ts';
import type { Source } from './shelf.ts';

/** One call of a pipeline. It is journaled whole, so a run never meets an edited file halfway. */
export interface Plan extends Source {
  /** Tells this call from any other, in this run or another. */
  readonly call: string;
  readonly input: string;
  readonly material?: string;
  /** From the current folder. */
  readonly folder: string;
  readonly options: Readonly<Record<string, Json>>;
  /** One after another. The stages of a group work side by side. */
  readonly groups: readonly (readonly Stage[])[];
}

/** A file, or an entry of an earlier answer's list. */
export interface Item {
  readonly text: string;
  readonly isFile: boolean;
}

/** In one pass, so that a placeholder in the input stays text. */
export function fill(text: string, values: Readonly<Record<string, string | undefined>>): string {
  return text.replace(/\{(input|folder|item)\}/g, (whole, name: string) => values[name] ?? whole);
}

export function placed(paths: readonly string[], { folder }: Plan): string[] {
  return paths.map((path) => fill(path, { folder }));
}

/** How often a stage's gate may fail. Nothing would be different for a program's second try. */
export function attemptsOf({ attempts, run, back_to: target }: Stage): number {
  return attempts ?? (run !== undefined && target === undefined ? 1 : 3);
}
