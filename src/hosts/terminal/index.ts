import manifest from '../../../package.json' with { type: 'json' };
import { InputError } from '../../core/errors.ts';
import { openSession } from '../../operations/session/index.ts';
import { contractOf, setupOf } from '../../settings/contract.ts';
import { placeOf, userHome } from '../../settings/places.ts';
import type { Arguments } from '../cli/command.ts';
import { EXIT_CODES, interruption, taskOptions } from '../cli/headless.ts';
import { print } from '../cli/output.ts';
import { oneLine } from '../cli/status-line.ts';
import { painted } from './blocks.ts';
import { Chat } from './chat.ts';
import { frontOf } from './front.ts';
import { History } from './history.ts';
import { keyHandler } from './keys.ts';
import { bold, dim } from './style.ts';
import { holdTerminal } from './tty.ts';
import { View } from './view.ts';

/** Holds a conversation until the person leaves, and gives the exit code. */
export async function terminal(given: Arguments): Promise<number> {
  if (given.has('task') && given.has('resume'))
    throw new InputError('--task starts a new run, so it does not go with --resume.');
  const options = {
    ...taskOptions(given),
    taskFile: given.one('task'),
    baseline: !given.has('no-baseline'),
  };
  // A bad flag can't be mended from inside, so it is refused before the prompt opens.
  setupOf({}, options);
  contractOf({ result: '' }, {}, options);
  const { cwd, workspace } = placeOf(process.cwd());
  const view = new View();
  const front = frontOf(view);
  const session = openSession(options, front);
  const history = new History(process.env, workspace);
  const chat = new Chat({ view, front, session, history, options });

  const ending = Promise.withResolvers<number>();
  interruption().addEventListener('abort', () => ending.resolve(EXIT_CODES.cancelled));
  chat.onLeave = () => ending.resolve(0);
  view.screen.print(painted(greeting(cwd)));
  view.showStanding(session.standing);
  const tty = holdTerminal(view, keyHandler(view, chat));
  try {
    chat.begin(given.words.join(' '), given.one('resume')).catch(ending.reject);
    return await ending.promise;
  } finally {
    // The terminal is given back first, so that Ctrl+C can end a slow wind-up.
    await tty.release();
    await chat.close();
    view.screen.flush();
    const { run } = session.standing;
    if (run) print(`\n${dim('To go on:')} waymark --resume ${run}`);
  }
}

function greeting(cwd: string): string {
  const home = userHome(process.env);
  const folder = cwd.startsWith(`${home}/`) ? `~${cwd.slice(home.length)}` : cwd;
  return [
    `${bold('Waymark')} ${dim(`${manifest.version} · ${oneLine(folder, 200)}`)}`,
    dim('/help for commands and keys · @ names a file · ! runs a command'),
  ].join('\n');
}
