import type { Run } from './run.ts';
import { DIRECTORS } from './slots.ts';

/** Lets the turn's director take its next step, where the model otherwise would. */
export async function direct(run: Run): Promise<void> {
  const { director: name, brief = null } = run.state.handed ?? {};
  const director = run.slots.get(DIRECTORS).findLast((one) => one.name === name);
  if (!director) throw new Error(`This run needs the plugin "${name}", which is not loaded.`);

  const report = await director.step(brief, run);
  if (!report) return;
  const { answer, stop, restsOn } = report;
  await run.append({
    type: 'turn.returned',
    answer,
    stop,
    restsOn: restsOn && { run: restsOn.run, evidence: restsOn.evidence, others: restsOn.others },
  });
}
