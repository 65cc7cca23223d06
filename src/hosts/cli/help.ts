import { HELP_FLAG } from './arguments.ts';
import type { Command } from './command.ts';
import { COMMANDS } from './commands.ts';

/** Characters. A longer usage would push every summary aside, so only its own help has it. */
const LONGEST_USAGE = 24;

export function overview(): string {
  const commands = Object.entries(COMMANDS).map(
    ([name, { usage, summary }]): Row => [
      usage.length > LONGEST_USAGE ? `${name} …` : usage,
      summary,
    ],
  );
  return [
    'Waymark runs a task with a model, and says "verified" only when it has seen the evidence hold.',
    '',
    table([
      ['waymark [TASK]', 'Open the terminal. It takes the flags of "run".'],
      ['waymark --resume RUN', 'Open it on an earlier run.'],
    ]),
    '  waymark run "Fix the login test" --check "npm test"',
    '',
    'Commands:',
    table(commands),
    '',
    'RUN is an id, the start of one, or "last". Each command has --help.',
    'Exit codes: 0 verified or answered, 1 failed, 2 bad input, 3 waiting, 4 stopped, 130 cancelled.',
  ].join('\n');
}

export function helpFor({ usage, summary, flags }: Command): string {
  const rows = Object.entries({ ...flags, ...HELP_FLAG }).map(
    ([name, { value, help, repeats }]): Row => [
      value ? `--${name} ${value}` : `--${name}`,
      repeats ? `${help}; repeats` : help,
    ],
  );
  return [`Usage: waymark ${usage}`, '', summary, '', table(rows)].join('\n');
}

type Row = readonly [string, string];

function table(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}
