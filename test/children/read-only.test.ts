import { expect, test } from 'vitest';
import { bash, world, write } from '../support/world.ts';
import { delegate, requestsOf, team } from './team.ts';

const ALLOW_ALL = 'permissions: { allow: [bash, write, edit, unsandboxed] }';
const hiddenWrite = bash(`node -e "console.log(6 * 7); require('fs').writeFileSync('c', '')"`);

async function explore(calls, config, ...flags) {
  const place = await world({
    files: { 'a.txt': 'hello', '../home/.waymark/config.yaml': config },
    script: team({ main: [delegate(['explore', 'try']), 'Done.'], try: [...calls, 'Done.'] }),
  });
  const { result } = await place.run('Go', '--autonomy', 'auto', ...flags);
  expect(result.status).toBe('answered');
  expect(['b', 'c'].filter(place.has)).toEqual([]);
  expect(place.read('a.txt')).toBe('hello');
  return requestsOf(place, 'try')
    .slice(1)
    .map(({ last }) => last);
}

test.each([[[]], [['--no-sandbox']]])('no rule lets a reader change a thing %j', async (flags) => {
  const changes = [
    write('b', ''),
    bash('echo > b'),
    bash('rm a.txt'),
    bash('sed -i s/h/j/ a.txt'),
    bash('ls', { unsandboxed: true }),
  ];
  const calls = [hiddenWrite, bash('cat a.txt 2>/dev/null | wc -c'), ...changes];
  const [, counted, ...refused] = await explore(calls, ALLOW_ALL, ...flags);
  expect(counted.trim()).toBe('5');
  for (const text of refused) expect(text).toContain('This run is read-only');
});

test('an unknown program runs only in a sandbox from which no host is open', async () => {
  const [confined] = await explore([hiddenWrite], '');
  expect(confined).toMatch(/42[^]*EROFS|This run is read-only/);
  const [open] = await explore([hiddenWrite], 'boundaries: { services: [localhost:1] }');
  expect(open).toContain('This run is read-only');
});
