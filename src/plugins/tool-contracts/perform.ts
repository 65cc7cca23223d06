import { type CallContext, type JsonObject, LONGEST_TIMER, type ToolOutput } from '../../api.ts';
import { type Call, type Environment, type Page, type ShelvedContract, SKIP } from './contract.ts';
import { timedOut } from './failures.ts';
import { movedTo, send } from './http.ts';
import { jsonOf } from './json.ts';
import { type Position, readPages } from './paging.ts';
import { runProgram } from './program.ts';
import { requestOf } from './request.ts';
import { argumentsIn } from './template.ts';
import { wordsOf } from './words.ts';

export async function perform(
  contract: ShelvedContract,
  input: JsonObject,
  env: Environment,
  run: CallContext,
): Promise<ToolOutput> {
  const timeout = Math.min(contract.timeout, LONGEST_TIMER);
  const limit = AbortSignal.timeout(timeout);
  const signal = AbortSignal.any([run.signal, limit]);
  const call = { contract, env, run, signal, deadline: Date.now() + timeout };
  const { paging } = contract;
  const { [SKIP]: skip = 0, ...rest } = input;
  const own = paging ? rest : input;
  const fetch = async (position?: Position): Promise<Page> => {
    const page = await fetchPage(own, position, call);
    return { ...page, text: run.mask(page.text) };
  };
  try {
    if (paging) return await readPages(paging, { skip: Number(skip), uncut: run.uncut, fetch });
    const { text } = await fetch();
    return { text, value: jsonOf(text) };
  } catch (error) {
    throw limit.aborted ? timedOut(contract) : error;
  }
}

function fetchPage(input: JsonObject, position: Position | undefined, call: Call): Promise<Page> {
  const { http, paging } = call.contract;
  const paged = paging && position !== undefined ? { ...input, [paging.param]: position } : input;
  if (!http) return runProgram(wordsOf(call.contract, paged), call);

  const request = requestOf(http, paged, call.env);
  if (!paging || position === undefined) return send(request, call);
  if (paging.by === 'link')
    return send(movedTo(request, new URL(`${position}`, request.url)), call);
  const isPlaced = argumentsIn(JSON.stringify(http)).includes(paging.param);
  if (!isPlaced) request.url.searchParams.set(paging.param, `${position}`);
  return send(request, call);
}
