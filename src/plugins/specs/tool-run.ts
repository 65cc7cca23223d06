/** Runs a test tool, and reads the report that this very run of it wrote. */

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Finding, formatDuration, messageOf, type RunContext } from '../../api.ts';
import { entriesOf, inspect, statOf } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { failingPart } from '../../machinery/failing-part.ts';

const DEFAULT_TIMEOUT = 20 * 60_000;
const LARGEST_REPORT = 128 * 1024 * 1024;

export interface Launch {
  /** Text for the shell. Without it, Node runs `module`. */
  readonly script?: string;
  /** What the user is told is running. */
  readonly label: string;
  readonly timeout?: number;
  /** Source text, so that no file's name passes through a shell. */
  readonly module?: string;
  readonly env?: Readonly<Record<string, string>>;
}

export interface Ran<Item> {
  readonly exitCode: number;
  /** Absent where the tool ran out of time, or its report can't be read. */
  readonly items?: readonly Item[];
  readonly hasReport: boolean;
  /** A failure, with the telling part of what the tool printed. */
  readonly fails: (why: string) => Finding;
}

/** The folder of a package that the project has installed. */
export function installed(name: string, folder: string): string | undefined {
  const path = join(folder, 'node_modules', name);
  if (statOf(join(path, 'package.json'))) return path;
  return dirname(folder) === folder ? undefined : installed(name, dirname(folder));
}

export async function runTool<Item>(
  { script, label, timeout = DEFAULT_TIMEOUT, module, env: more }: Launch,
  parse: (report: string) => Item[],
  run: RunContext,
): Promise<Ran<Item>> {
  const folder = freshFolder(run);
  try {
    const env = { ...more, WAYMARK_REPORT: join(folder, 'report') };
    if (module) writeFileSync(join(folder, 'launch.mjs'), module);
    run.show({ type: 'checking', subject: label });
    const { exitCode, timedOut, output, file } = await run.shell.run({
      script: script ?? `node ${basename(folder)}/launch.mjs`,
      cwd: run.cwd,
      env,
      isCheck: true,
      timeout,
      signal: run.signal,
      onOutput: (text) => run.show({ type: 'output', text }),
    });

    const reports = reportsAt(env.WAYMARK_REPORT);
    const { items, problem } = timedOut
      ? { problem: `It timed out after ${formatDuration(timeout)}.` }
      : readReports(reports, parse);
    const printed = output.trim() && `\n${label} printed:\n${failingPart(output)}`;
    const fails = (why: string): Finding => {
      const text = [why, problem, printed].filter(Boolean).join('\n');
      return { held: false, output: text.trim(), log: file };
    };
    return { exitCode, items, hasReport: reports.length > 0, fails };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * It is in the workspace, where a sandbox lets the tool write. Its name is new, so nothing can be
 * waiting in it, and it ignores itself, so one that a crash leaves behind is nobody's change.
 */
function freshFolder({ id, cwd }: RunContext): string {
  const prefix = `.waymark-${id}.`;
  for (const { name } of entriesOf(cwd)) {
    if (name.startsWith(prefix)) rmSync(join(cwd, name), { recursive: true, force: true });
  }
  const folder = mkdtempSync(join(cwd, prefix));
  writeFileSync(join(folder, '.gitignore'), '*\n');
  return folder;
}

/** Maven and Gradle write a folder of reports. A link could lead to an old one, and is passed over. */
function reportsAt(path: string): string[] {
  const stats = inspect(path);
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  return entriesOf(path)
    .filter((entry) => entry.isFile() && /\.(xml|ndjson|json)$/i.test(entry.name))
    .map(({ name }) => join(path, name));
}

function readReports<Item>(
  paths: readonly string[],
  parse: (report: string) => Item[],
): { items?: Item[]; problem?: string } {
  try {
    return { items: paths.flatMap((path) => parse(readUserText(path, LARGEST_REPORT))) };
  } catch (error) {
    return { problem: `Its report can't be read: ${messageOf(error)}` };
  }
}
