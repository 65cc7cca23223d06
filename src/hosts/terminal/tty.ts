/** Takes the terminal over, and gives it back however the process ends or pauses. */

import { matchesKey, setCapabilities } from '@earendil-works/pi-tui';
import type { View } from './view.ts';

/** Milliseconds. The process is stopped well within this, unless no shell could continue it. */
const STOPPING = 50;
/** Milliseconds to wait for key releases and replies, which would otherwise land in the shell. */
const DRAIN = { most: 300, quiet: 30 };

export function holdTerminal(
  view: View,
  onKey: (data: string) => void,
): { release(): Promise<void> } {
  const { screen } = view;
  let isHeld = false;

  function take(): void {
    isHeld = true;
    screen.start();
    screen.renderNow();
  }

  function giveBack(): void {
    if (!isHeld) return;
    isHeld = false;
    if (view.top === 'pager') view.togglePager();
    screen.stop();
  }

  /** In raw mode the terminal sends no signal for Ctrl+Z, so the job is stopped from here. */
  function suspend(): void {
    if (process.platform === 'win32') return;
    giveBack();
    process.kill(0, 'SIGTSTP');
    setTimeout(take, STOPPING);
  }

  const root = {
    render: (width: number) => view.render(width),
    handleInput: (data: string) => (matchesKey(data, 'ctrl+z') ? suspend() : onKey(data)),
    invalidate: () => undefined,
  };
  // A link shows its address, since a model wrote it.
  setCapabilities({ images: null, trueColor: false, hyperlinks: false });
  screen.addChild(root);
  screen.setFocus(root);
  screen.setSuspendSignalHandler(suspend);
  process.on('uncaughtExceptionMonitor', giveBack).on('exit', giveBack);
  process.on('SIGQUIT', () => process.exit(131));
  // After a hang-up, the run must still be wound up.
  for (const stream of [process.stdin, process.stdout]) stream.on('error', () => undefined);
  take();

  return {
    async release() {
      await screen.terminal.drainInput(DRAIN.most, DRAIN.quiet);
      giveBack();
    },
  };
}
