import { statSync, writeFileSync } from 'node:fs';
import { InputError, messageOf } from '../../../core/errors.ts';
import { count } from '../../../core/limits.ts';
import { attentionLine, blocksOf, type Request } from '../../../core/xray.ts';
import { type RunXray, xrayRun } from '../../../operations/xray.ts';
import { describeXray } from '../../../operations/xray-text.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, paintFor, print, STDOUT, write } from '../output.ts';
import { pageOf } from '../xray/page.ts';

export async function context(given: Arguments): Promise<number> {
  const xray = await xrayRun(given.words[0] ?? '', new Console());
  const chosen = choose(xray, given.one('request'));
  const shown = chosen ?? xray.requests.at(-1);
  const file = given.one('html');
  if (file !== undefined) savePage(file, pageOf(xray, shown?.step));

  if (given.has('json')) printAsJson(xray, chosen ? [chosen] : xray.requests);
  else if (file !== undefined) print(`Wrote ${harmless(file)}. Open it in a browser.`);
  else if (shown) print(describeXray(xray, shown, paintFor(STDOUT)));
  else print(`The model has answered no request of run ${xray.run}.`);
  return 0;
}

function choose({ run, requests }: RunXray, number: string | undefined): Request | undefined {
  if (number === undefined) return undefined;
  const request = requests.find(({ step }) => String(step) === number);
  if (request) return request;
  const has = count(requests.length, 'request');
  throw new InputError(`--request ${number}: run ${run} has ${has}, numbered from 1.`);
}

function savePage(file: string, page: string): void {
  if (!/\.html?$/i.test(file) && statSync(file, { throwIfNoEntry: false })?.size) {
    throw new InputError(
      `--html would overwrite ${file}, which is no page. Give a name that ends in .html.`,
    );
  }
  try {
    writeFileSync(file, page);
  } catch (error) {
    throw new InputError(`--html needs a file that can be written. ${messageOf(error)}`);
  }
}

/** One request at a time: each lists all of its blocks, so the whole can outgrow a string. */
function printAsJson(xray: RunXray, requests: readonly Request[]): void {
  const { run, usage, asides } = xray;
  write(STDOUT, JSON.stringify({ run, usage, asides, requests: [] }).slice(0, -']}'.length));
  for (const [index, request] of requests.entries()) {
    const { span: _span, ...facts } = request;
    const attention = attentionLine(request.window);
    const json = JSON.stringify({ ...facts, attention, blocks: blocksOf(xray, request) });
    write(STDOUT, (index > 0 ? ',' : '') + harmless(json));
  }
  print(']}');
}
