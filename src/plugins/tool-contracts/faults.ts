/** What can be wrong with a contract whose every key is right. */

import { misfits } from '../../machinery/json-schema.ts';
import { nearest } from '../../machinery/nearest.ts';
import { type Endpoint, SKIP, type ToolContract } from './contract.ts';
import type { Complain } from './input.ts';
import { argumentsIn, propertiesOf } from './template.ts';

const NAME = /^[a-z_][\w-]{0,63}$/i;
const TAKEN =
  /^(read|write|edit|bash|grep|glob|ask_user|give_up|plan|propose_check|skill|delegate|remember|recall|web_fetch|browser|search_tools|call_tool|run_code|search_skills|read_skill|run_task|mcp__.*)$/;
/** A scheme and host, or a variable that holds them, up to where the path begins. */
const ORIGIN = /^(https?:\/\/|\$\{\w+\})([^/?#{}]|(?<=\$)\{\w+\})*([/?]|$)/i;
/** The words after which a program reads code. What follows a script's name is the script's. */
const TAKES_CODE = [
  /(^|[/ ])((ba|z|da|k)?sh|fish|python[\d.]*) (?!\S+\.\w+ )(.* )?-[a-z]*c$/,
  /(^|[/ ])(node|bun|perl|ruby|php|Rscript) (?!\S+\.\w+ )(.* )?(-[a-z]?[ep]|-r|--eval|--print)$/,
  /(^|[/ ])[gm]?awk( -F ?\S+| -v \S+)*$/,
];

export function findFaults(contract: ToolContract, complain: Complain): void {
  const { name, command, module, http, paging, input } = contract;
  if (!NAME.test(name))
    complain(['name'], 'must be up to 64 letters, digits, _ and -, and begin with a letter.');
  if (TAKEN.test(name)) complain(['name'], "belongs to one of Waymark's tools. Choose another.");
  if ([command, module, http].filter(Boolean).length !== 1)
    complain([], 'needs exactly one of command, http and module.');

  const known = [...Object.keys(propertiesOf(input)), ...(paging ? [paging.param] : [])];
  if (command) checkCommand(command, known, complain);
  if (http) checkEndpoint(http, known, complain);
  checkSending(contract, complain);
  checkPaging(contract, complain);
  try {
    misfits({}, input);
  } catch {
    complain(['input'], 'is not a JSON Schema that can be used. Check each $ref and keyword.');
  }
}

function checkCommand(command: readonly string[], known: string[], complain: Complain): void {
  if (!command[0]) complain(['command'], 'must begin with a program, as in [python3, tool.py].');
  for (const [index, word] of command.entries()) {
    const at = ['command', index];
    // Other braces belong to the program, as in a filter for jq.
    if (/^(-[\w-]+=)?\{\w+\}$/.test(word)) checkArguments(word, known, at, complain);
    if (!argumentsIn(word).some((one) => known.includes(one))) continue;
    if (index === 0) complain(at, 'must not let an argument choose the program.');
    else if (TAKES_CODE.some((words) => words.test(command.slice(0, index).join(' ')))) {
      complain(
        at,
        `would run an argument as code. Pass it on as one of its own, as in [sh, -c, 'wc "$1"', sh, "{path}"].`,
      );
    }
  }
}

function checkEndpoint(http: Endpoint, known: string[], complain: Complain): void {
  const { url, method, headers = {}, body } = http;
  if (!ORIGIN.test(url)) {
    const fix =
      'must begin with https://HOST/ or ${VARIABLE}/. An argument must not choose the host.';
    complain(['http', 'url'], fix);
  }
  for (const key of ['url', 'query', 'headers', 'body'] as const)
    checkArguments(JSON.stringify(http[key] ?? ''), known, ['http', key], complain);
  for (const [name, value] of Object.entries(headers)) {
    const at = ['http', 'headers', name];
    if (!/^[\w.-]+$/.test(name)) complain(at, 'is not the name of a header.');
    if (/^host$/i.test(name) && argumentsIn(value).length > 0)
      complain(at, 'must not let an argument choose the host.');
  }
  if (body !== undefined && method === 'GET') complain(['http', 'body'], "can't go with GET.");
  if (typeof body === 'string' && !/^\{[^{}"]+\}$/.test(body))
    complain(['http', 'body'], 'must be keys and values, as in { id: "{id}" }.');
}

function checkSending({ http, input, paging, permission }: ToolContract, complain: Complain): void {
  if (!http) return;
  if (permission === 'read-only' && !['GET', 'POST'].includes(http.method))
    complain(['permission'], `must be write or dangerous for ${http.method}.`);
  const sent = [...argumentsIn(JSON.stringify(http)), paging && SKIP];
  for (const name of Object.keys(propertiesOf(input)).filter((one) => !sent.includes(one)))
    complain(['http'], `never sends "${name}". Put {${name}} in its url, query, headers or body.`);
}

function checkPaging(
  { paging, http, command, permission }: ToolContract,
  complain: Complain,
): void {
  if (!paging) return;
  if (permission !== 'read-only') complain(['paging'], 'needs permission: read-only.');
  if (paging.by === 'link' && !http) complain(['paging', 'by'], 'can be link only for http.');
  if (paging.by === 'cursor' && !paging.next)
    complain(['paging'], 'needs "next": where a page holds its cursor, as in meta.next_cursor.');
  if (command && !command.flatMap(argumentsIn).includes(paging.param))
    complain(['command'], `must take the page, as in "--${paging.param}={${paging.param}}".`);
}

function checkArguments(
  text: string,
  known: string[],
  at: PropertyKey[],
  complain: Complain,
): void {
  for (const name of argumentsIn(text).filter((one) => !known.includes(one))) {
    const guess = known.length > 0 ? ` Did you mean {${nearest(name, known)}}?` : '';
    complain(at, `has {${name}}, which "input" does not list.${guess}`);
  }
}
