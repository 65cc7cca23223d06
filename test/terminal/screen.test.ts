import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { terminalWorld } from '../support/tmux.ts';
import { bash, write } from '../support/world.ts';

const SENTENCE = '这句话很长，它必须在窗口变窄以后重新折行，而且一个字也不能丢🎉，也不能出现两次。';

describe.skipIf(lacksProgram('tmux'))('the screen', () => {
  test('keeps the scrollback, and wraps Chinese anew after a resize', async () => {
    const long = Array.from({ length: 60 }, (_, n) => `Paragraph ${n}.`).join('\n\n');
    const w = await terminalWorld({ columns: 120, script: [`${long}\n\n${SENTENCE}`] });
    w.enter('echo earlier $((1 + 1))');
    await w.open(['Write a lot', ...w.modelFlags]);
    await w.sees('unverified');
    w.type('草稿');

    for (const columns of [41, 20, 200]) {
      w.resize(columns);
      await w.sees(new RegExp(`unverified\n\n─{${columns}}\n› 草稿\n─{${columns}}\n.*$`));
      const all = w.all().replaceAll('\n', '');
      expect(all.split(SENTENCE)).toHaveLength(2);
      expect(all.match(/Paragraph \d+\./g)).toEqual(long.split('\n\n'));
      expect(all).toContain('earlier 2');
      expect(w.variable('cursor_x')).toBe('6');
    }
    expect(w.screen()).toContain(SENTENCE);
  });

  test('shows a call compactly, and whole on Ctrl+O', async () => {
    const w = await terminalWorld({
      script: [bash('seq 101 110'), write('a.txt', 'new\n'), 'Done.'],
    });
    await w.open(['Count to ten', ...w.modelFlags]);
    await w.sees('Done.');
    expect(w.screen()).toContain('● bash seq 101 110 · 10 lines\n  108\n  109\n  110\n');
    expect(w.screen('-e')).toMatch(/\[32m.*\+new/);

    w.press('C-o');
    await w.sees('  101\n  102');
    w.press('q');
    await w.sees(/110 · 10 lines.*›/s);
  });

  test('shows escape codes and runs none, and has no colour under NO_COLOR', async () => {
    const codes = '\x1b]2;taken\x07\x1b[31m\x1b[2J';
    const w = await terminalWorld({
      rows: 50,
      env: { NO_COLOR: '1' },
      script: [write('a.txt', `file ${codes}`), `# Title\n\n**said** ${codes} [a](b${codes})`],
    });
    await w.open(['Show me', ...w.modelFlags, '--autonomy', 'step']);
    await w.asked();
    w.press('Enter');
    await w.sees('unverified');

    expect(w.screen()).toContain('file \\u001b]2;taken\\u0007\\u001b[31m');
    expect(w.screen()).toContain('said \\u001b]2;taken\\u0007\\u001b[31m');
    expect(w.screen('-e')).not.toContain('\x1b');
    expect(w.variable('pane_title')).not.toBe('taken');
  });
});

describe.skipIf(lacksProgram('tmux'))('the terminal is given back', () => {
  async function expectRestored(w) {
    await w.sees(/shell\$$/);
    expect([w.variable('cursor_flag'), w.variable('alternate_on')]).toEqual(['1', '0']);
    w.enter('stty -a | grep -o ".icanon"');
    await w.sees(/^ ?icanon$/m);
  }

  function signal(w, name) {
    const children = execFileSync('ps', ['-o', 'pid=', '--ppid', w.variable('pane_pid')]);
    process.kill(Number(children), name);
  }

  test('after a signal, with the run ready to be resumed', async () => {
    const w = await terminalWorld({ script: [{ silent: true }] });
    await w.open(['Think hard', ...w.modelFlags]);
    await w.until(() => w.requests.length === 1);
    w.press('C-o');
    await w.sees('Esc goes back');
    signal(w, 'SIGTERM');

    await w.sees(/cancelled.*To go on: waymark --resume/s);
    await expectRestored(w);
  });

  test('after a crash', async () => {
    const w = await terminalWorld({
      files: { 'crash.cjs': "process.on('SIGUSR2', () => { throw new Error('a bug'); });" },
      env: { NODE_OPTIONS: '--require ./crash.cjs' },
    });
    await w.open();
    w.press('C-o');
    await w.sees('Esc goes back');
    signal(w, 'SIGUSR2');

    await w.sees('a bug');
    await expectRestored(w);
  });

  test('on Ctrl+Z, and taken again with the draft intact', async () => {
    const w = await terminalWorld();
    await w.open();
    w.type('half a thought');
    w.press('C-z');
    await w.sees('Stopped');
    await expectRestored(w);

    w.enter('fg');
    await w.sees(/─\n› half a thought\n─/);
    w.type(' more');
    await w.sees('› half a thought more');
  });

  test.each(['--resume', '--autonomy', '--max-steps'])(
    'with exit code 2 for a bad %s',
    async (flag) => {
      const w = await terminalWorld();
      await w.launch([...w.modelFlags, flag, 'nothing']);
      await w.sees(/error: .*nothing/s);
      w.enter('echo code $?');
      await w.sees('code 2');
      await expectRestored(w);
    },
  );
});
