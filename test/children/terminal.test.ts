import { expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { terminalWorld } from '../support/tmux.ts';
import { call, MODELS } from '../support/world.ts';
import { delegate, heard, team } from './team.ts';

test.skipIf(lacksProgram('tmux'))("the terminal shows a child's question and cost", async () => {
  const terminal = await terminalWorld({
    model: MODELS.messages,
    files: { 'a.txt': 'a' },
    script: team({
      main: [
        delegate(
          ['explore', 'find the code behind the login page and its tests'],
          ['reviewer', 'check a.txt'],
        ),
        'All done.',
      ],
      find: [call('ask_user', { question: 'Which login?' }), 'It is in a.txt.'],
      check: [call('read', { path: 'a.txt' }), 'No faults.'],
    }),
  });
  await terminal.open();
  terminal.enter('Look into the login');
  await terminal.asked();
  await terminal.sees(/explore \(find.*Which login\?/);
  terminal.enter('The new one');
  await terminal.sees('All done.');
  expect(terminal.all().match(/2 steps ·\s+\$0\.\d+/g)).toHaveLength(2);
  expect(heard(terminal)).toContain('> It is in a.txt.');
});
