import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT } from '../support/needs.ts';
import { call, world } from '../support/world.ts';

export const LEDGER = Object.fromEntries(
  ['.agents/tools/query_ledger.yaml', 'ledger.mjs', 'equipment.json'].map((path) => [
    path,
    readFileSync(join(ROOT, 'examples/equipment-ledger', path), 'utf8'),
  ]),
);

/** Contracts' files. JSON is YAML too. */
export const contracts = (byName) =>
  Object.fromEntries(
    Object.entries<object>(byName).map(([name, contract]) => [
      `.agents/tools/${name}.yaml`,
      JSON.stringify({ purpose: 'A tool.', permission: 'read-only', ...contract }),
    ]),
  );

/** A run in which the model makes these calls. `results` has what it was told of each. */
export async function calling(calls, { files, env = {}, flags = [] as string[] }) {
  const script = [{ calls: calls.flatMap(([name, input]) => call(name, input).calls) }, 'Done.'];
  const here = await world({ files, env, script });
  const ran = await here.run('Go', '--trust', ...flags);
  const results = ran.lines.filter(({ type }) => type === 'call_result').map(({ text }) => text);
  return { ...here, ...ran, results };
}

/** `answer` gives `{ status, headers, body }`, or nothing where it has dealt with the socket. */
export async function service(answer) {
  const seen = [] as any[];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const { method, headers, socket } = request;
    const url = new URL(request.url ?? '', 'http://service');
    seen.push({ method, headers, body, url, written: request.url });
    const reply = answer({ ...seen.at(-1), socket });
    if (reply)
      response.writeHead(reply.status ?? 200, reply.headers).end(JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const address = `127.0.0.1:${(server.address() as any).port}`;
  return { seen, url: `http://${address}`, flags: ['--service', address] };
}
