/** What file tools may write. */

import { basename, dirname, join, resolve } from 'node:path';
import { type Attempt, allow, ask, deny, type Ruling, type RunContext } from '../../api.ts';
import { entriesOf, inspect } from '../../machinery/disk.ts';
import { displayPath, isInside } from '../../machinery/paths.ts';
import { type Fence, isControl } from './fence.ts';
import { LEAVE_IT, OWN_STATE, WHY, writeOnly } from './wording.ts';

export interface Scene {
  readonly run: RunContext;
  readonly fence: Fence;
  readonly controls: readonly string[];
  /** Lists the files that may not change. Asked only about a file that has other names. */
  readonly guardedFiles: () => Iterable<string>;
}

export function ruleOnWrite(attempt: Attempt, scene: Scene): Ruling {
  const { run, fence, controls } = scene;
  const { home, workspace } = fence.layout;
  const target = asOnDisk(attempt.target, workspace);
  const names = [target, ...(attempt.aliased ? otherNames(target, scene) : [])];
  const subject = (name: string): string =>
    name === target
      ? displayPath(run.cwd, name)
      : `${displayPath(run.cwd, target)} is the same file as ${displayPath(run.cwd, name)}, which`;

  if (isInside(home, target) && !isInside(home, workspace)) {
    return deny(`${subject(target)} ${OWN_STATE}.`, LEAVE_IT);
  }
  for (const name of names) {
    const reason = fence.reasonFor(name);
    const advice = reason === 'unlisted' ? writeOnly(fence.limits.write ?? []) : LEAVE_IT;
    if (reason) return deny(`${subject(name)} ${WHY[reason]}.`, advice);
  }

  // A link in a guarded place is guarded, wherever it leads.
  const { path } = attempt.input;
  const given = typeof path === 'string' && !path.includes('..') ? resolve(run.cwd, path) : target;
  const bar = fence.barOn(given);
  if (bar) return deny(`${subject(given)} ${WHY[bar]}.`, LEAVE_IT);

  const control = [...names, given].find((name) => isControl(name, controls, workspace));
  if (control === undefined) return allow();
  const reason = `${subject(control)} ${WHY.control}.`;
  return run.setup.autonomy === 'auto' ? deny(reason, LEAVE_IT) : ask(reason);
}

function otherNames(target: string, { guardedFiles }: Scene): string[] {
  const file = inspect(target);
  return [...guardedFiles()].filter((path) => {
    const other = inspect(path);
    return other?.ino === file?.ino && other?.dev === file?.dev;
  });
}

/** Linux doesn't mend the spelling of a name on a disk that ignores case, such as a Windows drive. */
function asOnDisk(path: string, root: string): string {
  if (path === root || !isInside(root, path)) return path;
  const [folder, name] = [asOnDisk(dirname(path), root), basename(path)];
  const ignoresCase = [name.toLowerCase(), name.toUpperCase()].every((spelling) =>
    inspect(join(folder, spelling)),
  );
  const names = ignoresCase ? entriesOf(folder).map((entry) => entry.name) : [];
  if (names.includes(name)) return join(folder, name);
  return join(folder, names.find((one) => one.toLowerCase() === name.toLowerCase()) ?? name);
}
