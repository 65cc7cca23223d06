import { type ChildProcess, spawn } from 'node:child_process';
import { Socket } from 'node:net';

/**
 * Each line of input lists the shells that lead a live group. The input ends when Waymark does,
 * however it died. Members are then found as in process-tree.ts, and stopped before any is killed,
 * so that none forks or loses its parent unseen.
 */
const SCRIPT = `
trap '' HUP INT TERM
while read -r line; do leaders=$line; done

marked() {
  if [ -e /proc/self/stat ]; then
    grep -lsF "$MARK=" /proc/[0-9]*/environ | cut -d/ -f3
  else
    ps -axwwE -o pid=,command= | awk 'index($0, ENVIRON["MARK"] "=") { print $1 }'
  fi
}
rows() {
  if [ -e /proc/self/stat ]; then
    cat /proc/[0-9]*/stat | sed 's/ (.*) / /' | cut -d' ' -f1,3,5
  else
    ps -ax -o pid=,ppid=,pgid=
  fi
}
related() {
  rows | while read -r pid parent session; do
    [ -n "$session" ] || continue
    case " $leaders $members " in *" $parent "* | *" $session "*) echo "$pid" ;; esac
  done
}

for leader in $leaders; do kill -s STOP -- "-$leader"; done
while [ $((rounds += 1)) -le 50 ]; do
  before=$members
  for pid in $(marked) $(related); do
    case " $members " in *" $pid "*) continue ;; esac
    kill -s STOP "$pid"
    members="$members $pid"
  done
  [ "$members" = "$before" ] && break
done
for leader in $leaders; do kill -s KILL -- "-$leader"; done
kill -s KILL $members
[ -z "$FOLDER" ] || rm -rf "$FOLDER"
`;

/** A small `sh` that ends a run's commands, and removes its folder of pipes, if Waymark is killed. */
export class Watchdog {
  readonly #child: ChildProcess;

  /** `variable` is the name that every command has in its environment. */
  constructor(variable: string, folder: string | undefined, path: string) {
    // The script goes in a variable, so that `ps` shows one short line.
    this.#child = spawn('/bin/sh', ['-c', 'eval "$SCRIPT"', 'waymark-watchdog'], {
      cwd: '/',
      env: { PATH: path, LC_ALL: 'C', MARK: variable, FOLDER: folder, SCRIPT },
      stdio: ['pipe', 'ignore', 'ignore'],
      // In a session of its own, it survives a signal to Waymark's whole group.
      detached: true,
    });
    // Commands still run without it, and still end with `close`.
    this.#child.on('error', () => {}).unref();
    const { stdin } = this.#child;
    if (stdin instanceof Socket) stdin.on('error', () => {}).unref();
  }

  watch(leaders: Iterable<number>): void {
    this.#child.stdin?.write(`${[...leaders].join(' ')}\n`);
  }

  /** For when all has been ended in good order. */
  dismiss(): void {
    this.#child.kill('SIGKILL');
  }
}
