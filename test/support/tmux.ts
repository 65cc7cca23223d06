import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { COMMAND, world } from './world.ts';

const PATIENCE = { timeout: 30_000, interval: 40 };

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** A world with a shell in a tmux of its own, for driving the built command as a person would. */
export async function terminalWorld({ columns = 80, rows = 30, ...options } = {}) {
  const place = await world(options);
  const env = { ...place.env, LANG: 'C.UTF-8', PS1: 'shell$ ', HISTFILE: '/dev/null' };
  const socket = ['-u', '-f', '/dev/null', '-S', join(place.base, 'tmux')];
  const tmux = (args, input?) =>
    execFileSync('tmux', [...socket, ...args], { cwd: place.folder, env, input, encoding: 'utf8' });
  const size = (x, y) => ['-x', String(x), '-y', String(y)];
  tmux(['new-session', '-d', ...size(columns, rows), 'bash', '--norc', '--noprofile']);
  onTestFinished(() => void tmux(['kill-server']));

  const screen = (...flags) => tmux(['capture-pane', '-p', ...flags]).trimEnd();
  const press = (...keys) => void tmux(['send-keys', ...keys]);
  const type = (text) => press('-l', '--', text);
  const sees = (text) => expect.poll(() => screen(), PATIENCE).toMatch(text);
  const enter = (text) => {
    type(text);
    press('Enter');
  };

  async function launch(args) {
    await sees(/shell\$$/);
    // A script keeps the long command line off the screen.
    place.put({ '../open': `exec ${[process.execPath, COMMAND, ...args].map(quoted).join(' ')}` });
    enter('sh ../open');
  }

  return {
    ...place,
    launch,
    screen,
    press,
    type,
    enter,
    sees,
    /** The scrollback and the screen. */
    all: () => screen('-S', '-'),
    until: (condition) => expect.poll(condition, PATIENCE).toBeTruthy(),
    /** One of tmux's variables, such as `cursor_flag`. */
    variable: (name) => tmux(['display-message', '-p', `#{${name}}`]).trim(),
    resize: (x, y = rows) => void tmux(['resize-window', ...size(x, y)]),
    paste(text) {
      tmux(['load-buffer', '-'], text);
      tmux(['paste-buffer', '-p', '-d']);
    },
    /** Starts Waymark, and waits for its prompt or a dialog. */
    async open(args = place.modelFlags) {
      await launch(args);
      await sees(/─{10}\n.+$/);
    },
    /** Waits until a dialog takes keys. */
    asked: () => sees('Esc leaves it'),
  };
}
