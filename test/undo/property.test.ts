import { chmodSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { openStore, openWorkspace } from '../../src/compose.ts';
import { DEFAULT_LIMITS } from '../../src/core/contract.ts';
import { NO_USAGE } from '../../src/core/messages.ts';
import { undoRun } from '../../src/operations/undo.ts';
import { scratch } from '../support/scratch.ts';
import { filesIn } from './support.ts';

const START = { a: 'a', b: 'b', 'd/x': 'x', 'd/y': 'y' };

const move = fc.record({
  by: fc.constantFrom('run', 'run', 'run', 'outside'),
  path: fc.constantFrom('a', 'a/x', 'b', 'c', 'd', 'd/x', 'd/y', 'e/f/g'),
  kind: fc.constantFrom('write', 'write', 'script', 'link', 'remove'),
});

/** Clears away whatever is in the way, so that files, folders and links change places. */
function perform(root, { by, path, kind }, index) {
  let place = root;
  for (const name of path.split('/').slice(0, -1)) {
    place = join(place, name);
    if (!lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) rmSync(place, { force: true });
    mkdirSync(place, { recursive: true });
  }
  const [target, content] = [join(root, path), `${by}-${index}`];
  rmSync(target, { recursive: true, force: true });
  if (kind === 'link') symlinkSync(content, target);
  else if (kind !== 'remove') writeFileSync(target, content);
  if (kind === 'script') chmodSync(target, 0o755);
}

/** Plays the moves into a journal, one step each. Gives the files after each step. */
async function play(root, home, run, moves) {
  const [store, workspace] = [openStore(home), openWorkspace({ root, home })];
  const contract = { result: 'Work', evidence: [], onChange: [], stop: DEFAULT_LIMITS };
  const place = { workspace: root, cwd: root };
  const reply = { parts: [{ type: 'text', text: '.' }], finish: 'done', usage: NO_USAGE };
  let tree = await workspace.snapshot();
  const events = [
    { type: 'run.opened', format: 1, place, setup: { model: 'none' }, contract },
    { type: 'tree.recorded', tree, by: 'outside', changes: [] },
  ];
  const states = [filesIn(root)];
  for (const [index, one] of moves.entries()) {
    perform(root, one, index);
    const previous = tree;
    tree = await workspace.snapshot(previous);
    const changes = one.by === 'run' ? await workspace.diff(previous, tree) : [];
    events.push({ type: 'model.replied', reply });
    events.push({ type: 'tree.recorded', tree, by: one.by, changes });
    states.push(filesIn(root));
  }
  const journal = await store.hold(run);
  await journal.append(events.map((event, seq) => ({ seq, at: 0, event })));
  await Promise.all([journal.release(), workspace.close(), store.close()]);
  return states;
}

test("an undo takes back the run's edits, and never one of the user's", async () => {
  const home = scratch();
  let runs = 0;
  const moves = fc.array(move, { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(moves, fc.nat(), async (all, pick) => {
    const [root, run, step] = [scratch(START), `${runs++}x`, pick % all.length];
    const states = await play(root, home, run, all);
    const left = states.at(-1);
    const caller = { cwd: root, env: { WAYMARK_HOME: home } };

    const first = await undoRun(run, { step }, caller);
    if (first.conflicts.length > 0) expect(filesIn(root)).toEqual(left);
    if (all.slice(step).every(({ by }) => by === 'run')) expect(first.conflicts).toEqual([]);
    const { conflicts, unrestorable } = await undoRun(run, { step, skipConflicts: true }, caller);
    expect(unrestorable).toEqual([]);

    // A file is as the user last left it, or else as it was at the step.
    const now = filesIn(root);
    for (const path of new Set(states.flatMap(Object.keys))) {
      const isEdit = (at) => at >= step && states[at][path] !== states[at + 1][path];
      const users = all.findLastIndex(({ by }, at) => by === 'outside' && isEdit(at));
      const isLeft = conflicts.some((conflict) => conflict.path === path);
      const wanted = isLeft ? left[path] : states[users < 0 ? step : users + 1][path];
      // The user's removal of a file that came back since can't be told from the run's own.
      if (wanted !== undefined || users < 0 || isLeft) expect(now[path], path).toBe(wanted);
      else expect(now[path] ?? '', path).not.toMatch(/run-/);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 120 });
});
