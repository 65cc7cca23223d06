import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { call, world } from '../support/world.ts';
import { heard, SHOUT, toolPlugin } from './support.ts';

const shouting = [call('shout', { text: 'hey' }), 'Done.'];

test.each(['ts', 'mjs'])('the example works as a .%s file, with no warning', async (ending) => {
  const files = {
    [`.agents/plugins/shout.${ending}`]: SHOUT,
    'package.json': '{"type":"commonjs"}',
  };
  const w = await world({ files, script: shouting });
  const { result, stderr } = await w.run('Shout', '--trust');
  expect(result.status).toBe('answered');
  expect(heard(w)).toContain('HEY');
  expect(stderr).toBe('');
});
