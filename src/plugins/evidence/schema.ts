import { resolve } from 'node:path';
import {
  codeOf,
  type Finding,
  InputError,
  isObject,
  type JsonObject,
  messageOf,
  type RunContext,
  type SchemaEvidence,
} from '../../api.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { misfits } from '../../machinery/json-schema.ts';
import { usableSchema } from '../../machinery/schema-faults.ts';
import { jsonSubject } from './json-subject.ts';

/** Characters. A longer schema is left for the model to read. */
const LONGEST_SHOWN = 6000;

export function describeSchema({ subject, of, inline }: SchemaEvidence, cwd: string): string {
  const schema = JSON.stringify(inline ?? readSchema(subject, cwd));
  const what = of === undefined ? 'your final answer is JSON alone, and' : `${of} is JSON that`;
  if (inline) return `${what} fits this schema: ${schema}`;
  return `${what} fits the schema in ${subject}${schema.length > LONGEST_SHOWN ? '' : `: ${schema}`}`;
}

export async function checkSchema(
  { subject, of, inline }: SchemaEvidence,
  run: RunContext,
): Promise<Finding> {
  const found = await jsonSubject(of, run);
  if ('problem' in found) return { held: false, output: found.problem };
  try {
    const problems = misfits(
      found.json,
      inline ? usableSchema(inline) : readSchema(subject, run.cwd),
    );
    return problems.length === 0 ? { held: true } : { held: false, output: problems.join('\n') };
  } catch (error) {
    return { held: false, output: `The schema could not be applied: ${messageOf(error)}` };
  }
}

function readSchema(name: string, cwd: string): JsonObject {
  let schema: unknown;
  try {
    schema = JSON.parse(readUserText(resolve(cwd, name)));
  } catch (error) {
    const why =
      codeOf(error) === 'ENOENT' ? `does not exist in ${cwd}` : `is not JSON: ${messageOf(error)}`;
    throw new InputError(`The schema ${name} ${why}. "schema" names a JSON Schema file.`);
  }
  if (!isObject(schema)) throw new InputError(`The schema ${name} must hold a JSON object.`);
  try {
    return usableSchema(schema);
  } catch (error) {
    throw new InputError(`Nothing could fit the schema ${name}: ${messageOf(error)}.`);
  }
}
