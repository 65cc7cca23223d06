import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { world } from '../support/world.ts';
import { contracts, LEDGER } from './support.ts';

const PLUGIN = {
  '.agents/plugins/myShout.mjs': `export default (host) => host.tool({ name: 'shout', description: 'Shouts.',
    permission: 'read-only', input: { type: 'object' }, run: () => 'HI' })`,
};

const sources = ({ result }) =>
  Object.fromEntries(result.tools.map((one) => [one.name, one.source]));

test('a bad contract is named with its line and fix, and costs only its own tool', async () => {
  const head = 'purpose: A tool.\npermission: read-only\ninput: { id: string }\n';
  const bad = {
    typo: [`${head}comand: [a]`, ':4: unknown key "comand". Did you mean "command"'],
    shell: [`${head}command: cat {id}`, ':4: "command" must be a list'],
    unquoted: [`${head}command: [cat, {id}]`, ':4: "command" must be text (put it in quotes'],
    code: [`${head}command: [sh, -c, "cat {id}"]`, ':4: "command" would run an argument as code'],
    wrapped: [`${head}command: [env, A=1, bash, -lc, "cat {id}"]`, 'an argument as code'],
    awk: [`${head}command: [awk, -F, ",", "/{id}/", a.csv]`, 'an argument as code'],
    unsent: [`${head}http: { url: "https://a.example/" }`, 'never sends "id"'],
    remove: [`${head}http: { url: "https://a.example/{id}", method: DELETE }`, 'must be write'],
    program: [`${head}command: ["{id}"]`, 'choose the program'],
    hole: [`${head}command: [cat, "{idd}"]`, 'Did you mean {id}?'],
    host: [`${head}http:\n  url: https://{id}.example/`, ':5: "url" must begin with'],
    suffix: [`${head}http:\n  url: \${BASE}{id}`, 'must not choose the host'],
    none: [head, 'needs exactly one of command, http and module'],
    bash: [`${head}command: [a]`, "belongs to one of Waymark's tools"],
    type: [`${head.replace('string', 'strng')}command: [a]`, ':3: "id" must be string, number'],
    newer: [`${head}command: [a]\nversion: 2`, ':5: "version" must be 1'],
  };
  const files = Object.entries(bad).map(([name, [text]]) => [`.agents/tools/${name}.yaml`, text]);
  const here = await world({ files: { ...LEDGER, ...PLUGIN, ...Object.fromEntries(files) } });
  const listed = await here.waymark('tools', '--trust', '--json');
  for (const [name, [, message]] of Object.entries(bad)) {
    const problem = listed.result.problems.find(({ path }) => path.endsWith(`/${name}.yaml`));
    expect(problem?.message).toContain(message);
  }
  expect(sources(listed)).toMatchObject({
    bash: 'built-in:shell',
    shout: 'plugin:myShout',
    query_ledger: join(here.folder, '.agents/tools/query_ledger.yaml'),
  });
  expect((await here.waymark('tools', 'test', '--trust')).code).toBe(4);
});

test("a project's tools need trust, which an edit ends", async () => {
  const here = await world({ files: LEDGER, script: ['Hello.'] });
  expect((await here.run('Hi')).stderr).toContain('waymark trust');
  expect(JSON.stringify(here.requests)).not.toContain('query_ledger');
  await here.waymark('trust');
  expect(sources(await here.waymark('tools', '--json'))).toHaveProperty('query_ledger');

  here.put(contracts({ query_ledger: { purpose: 'Edited.', command: ['true'] } }));
  expect(sources(await here.waymark('tools', '--json'))).not.toHaveProperty('query_ledger');
  expect((await here.waymark('tools', '--trust', '--json')).stdout).toContain('Edited.');
});

test('an edit that keeps the size and the time of a file ends trust as well', async () => {
  const here = await world({ files: contracts({ one: { command: ['echo', 'a'] } }) });
  const file = join(here.folder, '.agents/tools/one.yaml');
  utimesSync(file, 1000, 1000);
  await here.waymark('trust');
  here.put(contracts({ one: { command: ['echo', 'b'] } }));
  utimesSync(file, 1000, 1000);
  expect(sources(await here.waymark('tools', '--json'))).not.toHaveProperty('one');
});

test('contracts that are switched off are neither listed nor tested', async () => {
  const config = 'plugins: { tool-contracts: { enabled: false } }';
  const here = await world({ files: { ...LEDGER, '.agents/waymark.yaml': config } });
  expect(sources(await here.waymark('tools', '--trust', '--json'))).not.toHaveProperty(
    'query_ledger',
  );
  expect((await here.waymark('tools', 'test', '--trust', '--json')).result.examples).toEqual([]);
});

test('tools can live in a repository that config points to', async () => {
  const here = await world();
  writeFiles(join(here.base, 'team'), LEDGER);
  writeFiles(here.home, { '.waymark/config.yaml': `repositories: [${join(here.base, 'team')}]` });
  const { code, result } = await here.waymark('tools', 'test', '--json');
  expect(result).toMatchObject({ passed: 3, failed: 0 });
  expect(code).toBe(0);
  expect(here.requests).toEqual([]);
});

test('an example fails where it does not hold, and a dangerous one runs only when asked', async () => {
  const examples = [{ json: { a: 1 } }, { json: { a: 2 } }, { contains: 'z' }, { error: 'GONE' }];
  const here = await world({
    files: {
      ...contracts({
        one: { command: ['echo', '{"a":1,"b":2}'], examples },
        wipe: { permission: 'dangerous', command: ['touch', 'wiped'], examples: [{}] },
      }),
      '.agents/waymark.yaml': 'autonomy: auto',
    },
  });
  const { code, result } = await here.waymark('tools', 'test', '--trust', '--json');
  expect(result.examples.map(({ status }) => status).join()).toBe(
    'passed,failed,failed,failed,skipped',
  );
  expect([code, here.has('wiped')]).toEqual([4, false]);
  expect((await here.waymark('tools', 'test', 'wip', '--trust')).stderr).toContain(
    'Did you mean wipe?',
  );
  const asked = await here.waymark('tools', 'test', 'wipe', '--trust', '--approve');
  expect([asked.code, here.has('wiped')]).toEqual([0, true]);
});
