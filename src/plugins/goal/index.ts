import type { Contract, Layout, Plugin } from '../../api.ts';
import { TaskFolder } from './folder.ts';
import { askAhead, type Foresee } from './foresight.ts';
import { writeHandoff } from './handoff.ts';
import { askParked, givingUpTool, parkingTool } from './questions.ts';
import { reportOf } from './report.ts';
import { seedOf } from './seed.ts';
import { confirmEdit } from './task-edit.ts';
import { ANSWERED } from './wording.ts';

export interface Options {
  readonly layout: Layout;
  /** The contract as task.yaml alone states it now. */
  readonly readTask: () => Promise<Contract>;
  readonly foresee: Foresee;
}

/** Leads a goal through its rounds. Only a goal loads it. */
export const goal =
  ({ layout, readTask, foresee }: Options): Plugin =>
  (host) => {
    const folder = new TaskFolder(layout);

    host.tool(parkingTool);
    host.tool(givingUpTool);
    host.beforeAsk(async (run) => {
      await confirmEdit(readTask, folder, run);
      await askAhead(foresee, folder, run);
    });
    host.audit(async (run) => {
      if (await confirmEdit(readTask, folder, run)) return 'The user has changed the task.';
      return (await askParked(run)) ? ANSWERED : undefined;
    });

    host.rounds({
      whenIdle: askParked,
      async turn(ending, run) {
        const handoff = writeHandoff(ending, ending.summary, folder, run);
        const seeded = seedOf(ending, handoff, folder, run);
        return { ...seeded, report: await reportOf(ending, folder, run) };
      },
      rest: (standing, run) => void writeHandoff(standing, undefined, folder, run),
    });
  };
