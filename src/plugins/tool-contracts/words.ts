/** Makes the argument list of a command or a module. */

import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isObject, type Json, type JsonObject } from '../../api.ts';
import type { ShelvedContract } from './contract.ts';
import { namesScript, ownFile, SCRIPT } from './scripts.ts';
import {
  argumentsIn,
  asText,
  badArgument,
  fill,
  propertiesOf,
  soleArgument,
  valueIn,
} from './template.ts';

const INLINE_SCRIPT = /^(\S*\/)?((ba|z|da)?sh|python[\d.]*) -c /;

/** Calls a module's default export. Only what that returns goes to stdout. */
const CALL_MODULE = `
const [url, input] = process.argv.slice(1);
const print = process.stdout.write.bind(process.stdout);
let log = '';
process.stdout.write = process.stderr.write = (text) => Boolean((log += text));
try {
  const { default: tool } = await import(url);
  if (typeof tool !== 'function') throw new Error('The default export must be a function.');
  const result = await tool(JSON.parse(input));
  print(typeof result === 'string' ? result : (JSON.stringify(result) ?? ''), () => process.exit(0));
} catch (error) {
  const reason = [error?.code, error?.message ?? error].filter(Boolean).join(': ');
  process.getBuiltinModule('node:fs').writeSync(2, reason + '\\n' + log.slice(-2000));
  process.exit(1);
}`;

export function wordsOf(contract: ShelvedContract, input: JsonObject): string[] {
  const { module, command = [], paging } = contract;
  if (module !== undefined) {
    const url = pathToFileURL(ownFile(module, contract) ?? resolve(dirname(contract.path), module));
    const node = [process.execPath, '--no-warnings', '--input-type=module', '-e', CALL_MODULE];
    return [...node, '--', url.href, JSON.stringify(input)];
  }

  const known = [...Object.keys(propertiesOf(contract.input)), paging?.param];
  return command.flatMap((template, index) => {
    const names = argumentsIn(template).filter((name) => known.includes(name));
    if (names.length === 0)
      return (namesScript(template, index) && ownFile(template, contract)) || template;
    if (names.some((name) => valueIn(input, name) === undefined)) return [];
    const words = filled(template, names, input);
    const option = words.find((word) => /^-(?!\d+(\.\d+)?$)/.test(word));
    if (option && !takesDash(contract, index)) {
      const message = `${command[0]} would read "${option}" as an option. Write a path as ./${option}.`;
      throw badArgument(names[0] ?? '', message);
    }
    return words;
  });
}

/** A list that stands alone gives a word for each item. */
function filled(template: string, names: readonly string[], input: JsonObject): string[] {
  const sole = valueIn(input, soleArgument(template) ?? '');
  if (Array.isArray(sole)) return sole.map((item: Json) => asText(item));
  const argument = (name: string): string | undefined =>
    names.includes(name) ? asText(input[name]) : undefined;
  return [fill(template, { argument })];
}

/** Whether the contract's author, and not the caller, decides what a dash means at this place. */
function takesDash({ command = [], input }: ShelvedContract, index: number): boolean {
  const template = command[index] ?? '';
  const property = propertiesOf(input)[soleArgument(template) ?? ''];
  if (template.startsWith('-') || (isObject(property) && property.enum)) return true;
  const before = command.slice(0, index);
  const isOwnScript = before.slice(0, 2).some((word) => SCRIPT.test(word));
  return before.includes('--') || isOwnScript || INLINE_SCRIPT.test(before.join(' '));
}
