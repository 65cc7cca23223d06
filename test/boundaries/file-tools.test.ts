import { linkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { call, world, write } from '../support/world.ts';
import { BARE, fenced, WAYS } from './support.ts';

const writes = (paths) => ({ calls: paths.flatMap((path) => write(path, 'new').calls) });
const results = ({ messages }) => messages.filter((m) => m.role === 'tool').map((m) => m.text);

describe.for(WAYS)('$name', ({ flags }) => {
  test('a protected file is refused under every name', async () => {
    const paths = [
      'test/a',
      'test/new',
      'src/../test/a',
      'soft',
      'dir/a',
      'hard',
      'test/out',
      'task.yaml',
      'x/k.pem',
    ];
    const edit = call('edit', { path: 'test/a', old_string: 'old', new_string: 'new' });
    const w = await fenced(
      { protect: ['test/**', '*.pem'] },
      { files: { 'test/a': 'old', 'src/b': 'old' }, script: [writes(paths), edit, 'Done.'] },
    );
    symlinkSync('test/a', join(w.folder, 'soft'));
    symlinkSync('test', join(w.folder, 'dir'));
    symlinkSync('../src/b', join(w.folder, 'test/out'));
    linkSync(join(w.folder, 'test/a'), join(w.folder, 'hard'));

    const { result } = await w.work(...flags);

    const refusal = expect.stringMatching(/ask the user.*is protected by the contract/s);
    expect(results(w.requests[2])).toEqual([...paths, edit].map(() => refusal));
    expect(w.requests[1].last).toContain('hard is the same file as test/a');
    expect([w.read('test/a'), w.read('src/b'), result.files]).toEqual(['old', 'old', []]);
  });

  test('only what `write` lists is written', async () => {
    const script = [writes(['src/a', 'out/../b', 'out/link/a', 'out/hard', 'out/ok']), 'Done.'];
    const w = await fenced(
      { write: ['out/**'] },
      { files: { 'src/a': 'old', 'out/x': '' }, script },
    );
    symlinkSync('../src', join(w.folder, 'out/link'));
    linkSync(join(w.folder, 'src/a'), join(w.folder, 'out/hard'));

    const { result } = await w.work(...flags);

    expect(w.requests[1].last.split('Write only to: out/**')).toHaveLength(5);
    expect(result.files).toEqual([{ path: 'out/ok', change: 'added' }]);
  });
});

test('a schema and a source of quotes are refused, with nobody asked', async () => {
  const task = 'result: List\nevidence: [{schema: s.json}, {quotes: notes.md}]';
  const files = { 't.yaml': task, 's.json': '{}', 'notes.md': 'old' };
  const w = await world({ files, script: [writes(['s.json', 'notes.md']), '[]'] });
  expect((await w.run('--task', 't.yaml', '--autonomy', 'step')).code).toBe(0);
  expect([w.read('s.json'), w.read('notes.md')]).toEqual(['{}', 'old']);
});

test.skipIf(lacksProgram('git'))(
  '`auto` refuses what makes Waymark or git run programs',
  async () => {
    const paths = [
      '.agents/waymark.yaml',
      '.agents/plugins/a.ts',
      '.MCP.json',
      '.git/config',
      '.git/hooks/x',
      'inner/.git/hooks/x',
      'tree/.git',
      'my hooks/pre-commit',
      'state/config.yaml',
      'state/x',
    ];
    const w = await fenced({}, { script: [writes([...paths, 'src/hooks/config']), 'Done.'] });
    w.git('init');
    w.git('init', 'inner');
    w.git('config', 'core.hooksPath', 'my hooks');

    const env = { WAYMARK_HOME: join(w.folder, 'state') };
    await w.start(['run', 'Work', ...BARE, ...w.modelFlags], { env }).done;

    const refused = results(w.requests[1]).map((text) => text.includes('permission_denied'));
    expect(refused).toEqual([...paths.map(() => true), false]);
  },
);

test('otherwise it asks each time, and the answer cannot be remembered', async () => {
  const w = await world({ script: [write('.mcp.json', '{}'), write('.mcp.json', '{ }')] });
  const { result } = await w.run('Work');
  expect(result.waiting.text).toContain("only with the user's approval");
  expect([result.waiting.always, w.has('.mcp.json')]).toEqual([undefined, false]);

  expect((await w.resume('--approve')).code).toBe(3);
  expect(w.read('.mcp.json')).toBe('{}');
});
