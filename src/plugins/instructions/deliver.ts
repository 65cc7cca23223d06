/**
 * The head gets the documents that are there when the run begins. After that, any difference
 * between the disk and what the model has seen is a note: a nested file, an edit and a removal alike.
 */

import { digest, type Layout, type RunContext, type Section } from '../../api.ts';
import { Background, type Document } from './background.ts';
import { SEEN, type Source } from './sources.ts';
import { added, changed, PREAMBLE, pathsStartAt, withdrawn } from './wording.ts';

const ROOT = "The workspace's root";

const loaded = new WeakMap<RunContext, { key: string; background: Background }>();

export async function inHead(
  sources: readonly Source[],
  run: RunContext,
  layout: Layout,
): Promise<Section[]> {
  const documents = documentsOf(sources, run, layout);
  if (documents.length === 0) return [];
  await run.record(SEEN, digestsOf(documents));
  return [{ kind: 'instructions', label: 'preamble', text: PREAMBLE }, ...documents];
}

export async function atTail(
  sources: readonly Source[],
  run: RunContext,
  layout: Layout,
): Promise<void> {
  const documents = [...documentsOf(sources, run, layout)];
  if (run.cwd !== run.root) {
    // Not in the head, which clones of a project share.
    const text = pathsStartAt(run.root);
    documents.push({ kind: 'instructions', label: ROOT, text, digest: digest(text) });
  }
  const seen = new Map(Object.entries((run.recall(SEEN) ?? {}) as Record<string, string>));
  const news = new Map<string, string>();
  for (const { label, text, digest } of documents) {
    if (!seen.has(label)) news.set(label, label === ROOT ? text : added(text));
    else if (seen.get(label) !== digest) news.set(label, changed(label, text));
    seen.delete(label);
  }
  for (const label of seen.keys()) news.set(label, withdrawn(label));
  if (news.size === 0) return;

  for (const [label, text] of news) {
    await run.note('instructions', text, label);
    // The head stays as it was, so every later context needs the correction too.
    await run.keep(`instructions:${label}`, text);
  }
  await run.record(SEEN, digestsOf(documents));
}

/** Reads again only once something has changed, and tells the user of each problem once. */
function documentsOf(
  sources: readonly Source[],
  run: RunContext,
  layout: Layout,
): readonly Document[] {
  const key = JSON.stringify([run.window, sources]);
  const last = loaded.get(run);
  if (last?.key === key && !last.background.isStale()) return last.background.documents;

  const background = new Background(sources, run, layout);
  loaded.set(run, { key, background });
  for (const text of new Set(background.problems)) {
    if (!last?.background.problems.includes(text)) run.show({ type: 'notice', text });
  }
  return background.documents;
}

function digestsOf(documents: readonly Document[]): Record<string, string> {
  return Object.fromEntries(documents.map(({ label, digest }) => [label, digest]));
}
