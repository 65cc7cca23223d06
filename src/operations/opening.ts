import type { Parts } from '../compose.ts';
import type { Charter } from '../core/children.ts';
import type { Contract } from '../core/contract.ts';
import type { Event, Place } from '../core/events.ts';
import { fromWaymark } from '../core/wording.ts';
import { briefingOf, situationOf } from '../runtime/briefing.ts';

/** The date and the folder stand here and not in the system text, so that runs share their head. */
export async function openingNote(
  contract: Contract,
  { cwd }: Place,
  parts: Parts,
  charter?: Charter,
): Promise<Event> {
  const facts = situationOf(cwd, parts.shell.name, parts.now());
  const briefing = await briefingOf(contract, cwd, parts.kernel.slots(), charter);
  return {
    type: 'note.added',
    topic: 'contract',
    text: fromWaymark(`${facts}\n${briefing}`.trim()),
  };
}
