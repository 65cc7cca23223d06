import { ModelError } from '../core/errors.ts';
import type { Part, Reply } from '../core/messages.ts';
import { limitOf, sizeOf, tokensOfMessages } from '../core/tokens.ts';
import { REMINDER } from '../core/wording.ts';
import { reminderOf } from './briefing.ts';
import { announceTools, listTools } from './listing.ts';
import type { Run } from './run.ts';
import { BEFORE_ASK, READERS, SYSTEM } from './slots.ts';

/** Tokens after which the plan and the constraints are far enough behind to be said again. */
const FAR_BEHIND = 16_000;

/** The system text and the tools are stored by value, so the head of the prompt never moves. */
export async function openContext(run: Run): Promise<void> {
  const given = await Promise.all(run.slots.get(SYSTEM).map(async (source) => source(run)));
  const sections = given.flat().map((section) => ({ ...section, text: run.mask(section.text) }));
  const tools = await listTools(run);
  await run.append({
    type: 'context.opened',
    reason: 'start',
    system: sections.map(({ text }) => text).join('\n\n'),
    sections: sections.map(({ kind, label, text }) => ({ kind, label, length: text.length })),
    tools,
    seed: [],
  });
}

export async function readWords(run: Run): Promise<void> {
  for (const words of run.state.unread) {
    for (const reader of run.slots.get(READERS)) await reader.read(words, run);
  }
  await run.append({ type: 'words.read' });
}

/** Asks for the next step, or else makes room for it. The loop then looks at its limits again. */
export async function askModel(run: Run): Promise<void> {
  await announceTools(run);
  for (const hook of run.slots.get(BEFORE_ASK)) await hook(run);
  await remind(run);
  const reason = reasonToCompact(run);
  try {
    if (reason === undefined) await requestStep(run).catch((error) => askAgain(error, run));
    else await (await import('./compact.ts')).compact(reason, run);
  } catch (error) {
    if (!(error instanceof ModelError) || error.kind !== 'context_overflow') throw error;
    await (await import('./compact.ts')).learnWindow(error, run);
  }
}

/** One refusal of a small request, which names no size, is too little to learn a window from. */
async function askAgain(error: unknown, run: Run): Promise<void> {
  const { conversation } = run.state;
  const isVague =
    error instanceof ModelError && error.kind === 'context_overflow' && !error.facts.window;
  if (!isVague || conversation.overflows > 0 || sizeOf(conversation) > run.window / 2) throw error;
  run.show({ type: 'retry', reason: error.message, delay: 0 });
  await requestStep(run);
}

function reasonToCompact({ state: { conversation }, window }: Run): string | undefined {
  if (conversation.outgrown !== undefined) return conversation.outgrown;
  return sizeOf(conversation) > limitOf(window) ? 'the window was nearly full' : undefined;
}

async function remind(run: Run): Promise<void> {
  const { prompt, stated } = run.state.conversation;
  if (tokensOfMessages(prompt.messages.slice(stated)) < FAR_BEHIND || reasonToCompact(run)) return;
  const text = reminderOf(run.state);
  if (text !== '') await run.append({ type: 'note.added', topic: REMINDER, text });
}

async function requestStep(run: Run): Promise<void> {
  const { id, signal, show } = run;
  const asked = run.ports.model.ask(run.state.conversation.prompt, {
    run: id,
    purpose: 'step',
    window: run.window,
    signal,
    onProgress: show,
  });
  const [reply, snapshot] = await Promise.allSettled([asked, snapshotMeanwhile(run)]);
  if (reply.status === 'rejected') throw reply.reason;
  await run.append({
    type: 'model.replied',
    reply: withUniqueCallIds(reply.value, run),
    window: run.window,
  });
  if (snapshot.status === 'rejected') throw snapshot.reason;
}

async function snapshotMeanwhile(run: Run): Promise<void> {
  if (!run.state.files.unrecorded) return;
  // Lets the request leave first.
  await new Promise((resolve) => setImmediate(resolve));
  await run.tracker.catchUp();
}

/** Some servers send no ids, or the same one each time. Approvals and results are bound to them. */
function withUniqueCallIds(reply: Reply, run: Run): Reply {
  const taken = new Set<string>();
  const parts = reply.parts.map((part, index): Part => {
    if (part.type !== 'call') return part;
    let { id } = part;
    for (let attempt = 0; id === '' || taken.has(id) || run.log.hasCall(id); attempt++) {
      id = `call_${run.step + 1}_${index + attempt}`;
    }
    taken.add(id);
    return { ...part, id };
  });
  return { ...reply, parts };
}
