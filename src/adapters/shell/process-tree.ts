import { execFile, spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { win32 } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import { sleep } from './waiting.ts';

/** How long a process has to clean up after SIGTERM, and then to go after SIGKILL. */
const GRACE = 500;
const POLL = 10;

/** The processes of one command, or of all of a run's commands. */
export interface Family {
  /** The shells' ids. Each leads a session and a process group. */
  readonly leaders: readonly number[];
  /** Text in the environment of each member. It gives away those that left group and parent. */
  readonly mark: string;
}

interface Row {
  readonly pid: number;
  readonly parent: number;
  readonly session: number;
  hasMark(mark: string): boolean;
}

/** The live members, by session, by mark and by descent, from them or from `known` ones. */
export function membersOf({ leaders, mark }: Family, known: readonly number[] = []): number[] {
  if (process.platform === 'win32') return [...leaders];
  const rows = existsSync('/proc/self/stat') ? rowsFromProc() : rowsFromPs();
  const belongs = (row: Row) =>
    known.includes(row.pid) || leaders.includes(row.session) || row.hasMark(mark);
  const members = new Set(rows.filter(belongs).map((row) => row.pid));
  const children = Map.groupBy(rows, (row) => row.parent);
  for (const pid of members) {
    for (const child of children.get(pid) ?? []) members.add(child.pid);
  }
  return [...members];
}

/** Asks first, so that lock files get removed, and then insists. */
export async function endFamily(family: Family): Promise<void> {
  if (process.platform === 'win32') {
    await Promise.all(family.leaders.map(taskkill));
    return;
  }
  let members = membersOf(family);
  for (const pid of members) send(pid, 'SIGTERM');
  const patience = performance.now() + GRACE;
  while (members.length > 0 && performance.now() < patience + GRACE) {
    await sleep(POLL);
    members = membersOf(family, members);
    if (performance.now() < patience) continue;
    for (const pid of members) send(pid, 'SIGKILL');
    for (const leader of family.leaders) send(-leader, 'SIGKILL');
  }
  // A process that forks and exits quickly can slip between two looks, but not out of its group.
  for (const leader of family.leaders) send(-leader, 'SIGKILL');
}

export function groupExists(leader: number): boolean {
  return send(process.platform === 'win32' ? leader : -leader, 0);
}

/** Whether the target exists. */
function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function taskkill(pid: number): Promise<void> {
  const program = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  const options = { windowsHide: true, timeout: 10_000 };
  return new Promise((resolve) => {
    execFile(program, ['/pid', String(pid), '/t', '/f'], options, () => resolve());
  });
}

/** Only live processes that are younger than Waymark: no other can be its descendant. */
function rowsFromProc(): Row[] {
  const born = Number(statOf('self')[19]);
  return readdirSync('/proc').flatMap((pid) => {
    const fields = /^\d/.test(pid) ? statOf(pid) : [];
    if (fields[0] === 'Z' || !(Number(fields[19]) >= born)) return [];
    const hasMark = (mark: string) => environOf(pid).includes(mark);
    return { pid: Number(pid), parent: Number(fields[1]), session: Number(fields[3]), hasMark };
  });
}

const statBuffer = Buffer.allocUnsafe(1024);

/** The fields after the name, as in proc(5): state, parent, group, session, … start time. */
function statOf(pid: string): string[] {
  let fd: number | undefined;
  try {
    fd = openSync(`/proc/${pid}/stat`, 'r');
    const line = statBuffer.toString('latin1', 0, readSync(fd, statBuffer));
    return line.slice(line.lastIndexOf(')') + 2).split(' ', 20);
  } catch {
    return [];
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function environOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return '';
  }
}

/** For macOS, whose `ps` shows no session ids, so the group stands in. `-E` adds the environment. */
function rowsFromPs(): Row[] {
  const flags = ['-axwwE', '-o', 'pid=,ppid=,pgid=,stat=,command='];
  const limits = { timeout: 5_000, maxBuffer: 64_000_000 };
  const listing = spawnSync('/bin/ps', flags, { encoding: 'utf8', ...limits }).stdout ?? '';
  return listing.split('\n').flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
    if (!state || state.startsWith('Z')) return [];
    const hasMark = (mark: string) => line.includes(mark);
    return { pid: Number(pid), parent: Number(parent), session: Number(group), hasMark };
  });
}
