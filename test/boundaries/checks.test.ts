import { describe, expect, test } from 'vitest';
import { write } from '../support/world.ts';
import { BARE, fenced, WAYS } from './support.ts';

const CHECK = ['--check', 'sh src/code.sh'];
const claiming = (code) => (_, n) => (n === 0 ? write('src/code.sh', code) : 'Done.');

describe.for(WAYS)('$name', ({ flags }) => {
  test.for(['test/a', 'test/ignored'])('a check that changes %s never verifies', async (path) => {
    const files = { [path]: 'old', 'src/code.sh': 'false', '.gitignore': 'ignored' };
    const w = await fenced(
      { protect: ['test/**'] },
      { files, script: claiming(`echo $$ > ${path}`) },
    );

    const { result } = await w.work(...flags, ...CHECK);

    expect([result.status, result.evidence[0].held, w.read(path)]).toEqual([
      'stopped',
      false,
      'old',
    ]);
    expect(result.files).toEqual([{ path: 'src/code.sh', change: 'changed' }]);
    expect(w.requests).toHaveLength(4);
  });

  test("a check's own files stay, and count for nothing", async () => {
    const logs = 'echo $$ > run.log; echo $$ > ignored.log; echo $$ > coverage';
    const files = { 'src/code.sh': `${logs}; false`, '.gitignore': 'ignored.log' };
    const script = [
      write('src/code.sh', `${logs}; echo $$ > new.log; false`),
      'Done.',
      write('src/code.sh', `${logs}; echo $$ > new.log; true`),
      'Done.',
    ];
    const w = await fenced({ protect: ['*.log'], write: ['src/**'] }, { files, script });

    const { result } = await w.work(...flags, ...CHECK);

    expect(result.status).toBe('verified');
    expect(['run.log', 'ignored.log', 'coverage', 'new.log'].every(w.has)).toBe(true);
    expect(w.requests[3].raw).not.toContain('undid');
  });
});

test('what a check changes outside `write` is put back, and its result stands', async () => {
  const files = { 'src/code.sh': 'false', readme: 'old' };
  const script = claiming('echo x > readme; touch .mcp.json');
  const w = await fenced({ write: ['src/**'] }, { files, script });
  const { result } = await w.work(...BARE, ...CHECK);
  expect(result).toMatchObject({ status: 'verified', evidence: [{ held: true }] });
  expect([w.read('readme'), w.has('.mcp.json')]).toEqual(['old', false]);
});

test("what the baseline changes is the user's own doing", async () => {
  const files = { 'src/code.sh': 'echo baseline > test/a; false', 'test/a': 'old' };
  const w = await fenced({ protect: ['test/**'] }, { files, script: claiming('true') });
  expect((await w.work(...BARE, ...CHECK)).code).toBe(0);
  expect(w.read('test/a')).toBe('baseline\n');
});
