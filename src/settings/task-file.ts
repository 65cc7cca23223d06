import type * as z from 'zod/mini';
import { boundaries, evidence, list, stop, text, version } from '../machinery/shapes.ts';
import { fields, parseYaml } from '../machinery/yaml-file.ts';

const TASK_FILE = fields({
  version,
  result: text,
  evidence: list(evidence),
  constraints: list(text),
  boundaries,
  stop,
});

export type TaskFile = z.infer<typeof TASK_FILE>;

export function parseTaskFile(source: string, name: string): TaskFile {
  return parseYaml(source, name, TASK_FILE);
}
