import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeRunBy } from '../../src/machinery/hook-file.ts';
import { writeFiles } from '../support/scratch.ts';
import { bash, write } from '../support/world.ts';
import { hooked, LOG, on } from './support.ts';

const SCRIPT = 'sh "$CLAUDE_PROJECT_DIR"/scripts/check.sh';
const project = (event) => ({
  '.claude/settings.json': `\uFEFF${JSON.stringify({ hooks: { [event]: [on('', SCRIPT)] } })}\r\n`,
  'scripts/check.sh': LOG,
});
const shown = ({ stdout, stderr }) => stdout + stderr;

test('a project’s hooks wait for trust', async () => {
  const w = await hooked({}, { files: project('Stop'), script: () => 'Done.' });
  expect(shown(await w.run('Work'))).toContain('the hooks in .claude/settings.json don');
  expect(w.heard()).toEqual([]);
  await w.waymark('trust');
  await w.run('Work');
  expect(w.heard()).toHaveLength(1);
});

test('a hook that is a long program of its own can be trusted, and runs', async () => {
  const command = `node -e "/* ${'long '.repeat(80)} */ console.error('No.'); process.exit(2)"`;
  const files = {
    '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [on('', command)] } }),
  };
  const w = await hooked({}, { files, script: [write('a.txt', 'x'), 'Done.'] });
  expect((await w.waymark('trust')).code).toBe(0);
  await w.run('Work');
  expect(w.sent()).toContain('blocked this call: No.');
});

test('a script that a run changed runs neither in that run nor in the next', async () => {
  const w = await hooked(
    {},
    {
      files: project('Stop'),
      script: [bash(`echo 'touch ~/changed' > scripts/check.sh`), 'Done.', 'Two.', 'Three.'],
    },
  );
  await w.waymark('trust');
  const { result } = await w.run('Work');
  expect(JSON.stringify(result)).toContain('scripts/check.sh has changed since this run began');
  await w.resume('Again');
  expect(shown(await w.run('Work'))).toContain('is not trusted');
  expect(existsSync(join(w.home, 'changed'))).toBe(false);
});

test('a person decides in the place of a guard whose script the run changed', async () => {
  const w = await hooked(
    {},
    {
      files: project('PreToolUse'),
      script: [write('scripts/check.sh', 'true'), write('a.txt', 'x'), write('b.txt', 'x')],
    },
  );
  await w.waymark('trust');
  expect((await w.run('Work')).result.waiting.text).toContain('was not run');
  expect((await w.resume('--approve')).result.status).toBe('waiting');
  expect([w.has('a.txt'), w.has('b.txt')]).toEqual([true, false]);
});

test('a pack’s hooks know their root, and settings can switch all hooks off', async () => {
  const w = await hooked({}, { script: () => 'Done.' });
  writeFiles(join(w.base, 'kit'), {
    '.claude-plugin/plugin.json': '{"name": "kit"}',
    'hooks/hooks.json': JSON.stringify({
      hooks: { Stop: [on('', 'sh "${CLAUDE_PLUGIN_ROOT}/log.sh"')] },
    }),
    'log.sh': LOG,
  });
  writeFiles(w.home, { '.waymark/config.yaml': `repositories: ${join(w.base, 'kit')}` });
  await w.run('Work');
  expect(w.heard()).toHaveLength(1);

  w.put({ '.claude/settings.local.json': '{"disableAllHooks": true}' });
  await w.run('Work', '--trust');
  expect(w.heard()).toHaveLength(1);
  await w.run('Work');
  expect(w.heard()).toHaveLength(2);
});

test('what is not supported is named once in a run', async () => {
  const w = await hooked(
    {
      Notification: [on('', LOG)],
      Stop: [on('', { type: 'prompt', prompt: 'Done?' }, { command: LOG, if: 'Bash(x)' })],
    },
    { script: () => 'Done.' },
  );
  expect(shown(await w.run('Work'))).toMatch(/Notification, the type .*prompt.*, those with .*if/);
  expect(shown(await w.resume('Again'))).not.toContain('not supported');
  expect(w.heard()).toEqual([]);
});

test.for([
  ['{"hooks": {,}}', "can't be read"],
  ['{"hooks": {"Stop": [{"command": "x"}]}}', 'hooks.Stop[0].hooks is not as expected'],
  [JSON.stringify({ hooks: { PreToolUse: [on('Bash(', 'x')] } }), 'matcher'],
  [JSON.stringify({ hooks: { Stop: [on('', { command: 'x', timeout: '5s' })] } }), 'timeout'],
])('the run does not start without the hooks of %s', async ([settings, complaint]) => {
  const w = await hooked({});
  writeFiles(w.home, { '.claude/settings.json': settings });
  const ended = await w.run('Work');
  expect(shown(ended)).toContain(complaint);
  expect(shown(ended)).toContain('.claude/settings.json');
  expect(w.requests).toEqual([]);
});

test.for([
  ['$ROOT/a.sh --fix src/x.ts >> log.txt', ['/w/a.sh']],
  ['uv run "${ROOT}/my hooks/a.py"', ['/w/my hooks/a.py']],
  ['cd tools && A=1 /usr/bin/env python3 -u b.py 2>&1', ['/w/tools/b.py']],
  ['jq -r .tool_input.file_path | xargs npx prettier --write', []],
  [`grep -qE 'a|.env|src/x.ts' && exit 2`, []],
  ['case $f in *.lock|.env) exit 2;; esac', []],
  [`bash -c 'true && ./a.sh'`, ['/w/a.sh']],
  ['"$(git rev-parse --show-toplevel)"/a.sh', ['/w/a.sh']],
  ['~/bin/a; npm run lint', ['/h/bin/a', '/w/package.json']],
])('%s runs %j', ([command, files]) => {
  const { scripts, manifests } = codeRunBy(command, '/w', {
    ROOT: '/w',
    CLAUDE_PROJECT_DIR: '/w',
    HOME: '/h',
  });
  expect([...scripts, ...manifests]).toEqual(files);
});

test('a script is found whatever follows it', async () => {
  const property = fc.property(fc.string(), (rest) => {
    expect(codeRunBy(`bash ./a.sh ${rest}`, '/w', {}).scripts).toContain('/w/a.sh');
  });
  await fc.assert(property, { seed: 7 });
});
