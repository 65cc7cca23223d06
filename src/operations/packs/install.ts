/** Brings one pack to a new state: fetched, merged with the user's edits, shown, agreed to, swapped in. */

import { existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { canonical } from '../../core/digest.ts';
import { InputError } from '../../core/errors.ts';
import {
  fingerprintOf,
  giveConsent,
  hasConsent,
  RECEIPT,
  stampedFiles,
} from '../../machinery/packs/consent.ts';
import { keepingTrust } from '../../settings/trust.ts';
import { editsIn, type Merge, writeMerged } from './edits.ts';
import { type Fetcher, fetchOrigin } from './fetch.ts';
import type { Files } from './files.ts';
import { jsonFile, settleManifest } from './manifest.ts';
import { INDEX_FILE, lookUp } from './marketplace.ts';
import type { Entry, Rack } from './rack.ts';
import { type Code, changedBetween, codeIn, kindsIn, overview } from './review.ts';
import { checked, describeSource, NAME, type Source } from './source.ts';

export interface Job extends Fetcher {
  readonly rack: Rack;
  readonly home: string;
}

export interface Candidate {
  readonly name: string;
  readonly entry: Entry;
  readonly files: Files;
}

export interface Change extends Merge {
  readonly name: string;
  readonly did: 'added' | 'updated' | 'approved' | 'removed' | 'unchanged';
  readonly path: string;
  readonly version?: string;
  readonly code?: readonly Code[];
  /** Where a removed pack's edits were put. */
  readonly keptIn?: string;
}

/** What the source gives now. */
export async function newest(source: Source, job: Job, called?: string): Promise<Candidate> {
  const { origin, manifest } =
    source.kind === 'marketplace'
      ? await lookUp(source.name, source.index, job)
      : { origin: source, manifest: undefined };
  const { files, pin } = await fetchOrigin(origin, job);
  const about = settleManifest(files, manifest);
  const place = (pin.kind === 'git' && pin.path) || ('url' in pin ? pin.url : '');
  const name =
    called ??
    (source.kind === 'marketplace' ? source.name : about.name) ??
    basename(join(job.level, place))
      .replace(/\.(git|tgz|tar|tar\.gz|zip)$/, '')
      .replaceAll(' ', '-');
  checked(NAME, name, `Choose another name with --name: ${JSON.stringify(name)}`);
  return {
    name,
    files,
    entry: { version: about.version, source, pin, manifest, files: files.hashes() },
  };
}

/** What the lock file names, to the byte. */
export async function pinned(name: string, entry: Entry, job: Job): Promise<Candidate> {
  const { files } = await fetchOrigin(entry.pin, job);
  settleManifest(files, entry.manifest);
  const hashes = files.hashes();
  const differing = Object.keys({ ...hashes, ...entry.files }).filter(
    (path) => hashes[path] !== entry.files[path],
  );
  if (differing.length === 0) return { name, entry, files };
  throw new InputError(
    `${describeSource(entry.pin)} no longer matches the lock file: ${differing.slice(0, 10).join(', ')}. ` +
      `To take it as it is now, run \`waymark packs update ${name}\`.`,
  );
}

export async function install({ name, entry, files }: Candidate, job: Job): Promise<Change> {
  const { rack, home } = job;
  const [root, draft] = [rack.rootOf(name), rack.draftOf(name)];
  const isNew = !existsSync(root);
  const base = rack.baseOf(name);
  if (!isNew && [base, rack.lock().get(name)].every((one) => canonical(one) === canonical(entry)))
    return approve(name, job);

  const merge = writeMerged(files, draft, root, base?.files ?? {});
  writeFileSync(join(draft, RECEIPT), jsonFile(entry), { flag: 'wx' });
  requireContents(draft, files, entry);
  const isSameCode =
    !isNew && isApproved(root, job) && fingerprintOf(home, root) === fingerprintOf(home, draft);
  if (!isSameCode) {
    const edits = [...merge.kept, ...merge.clashed];
    const changed = isNew ? [] : changedBetween(root, draft);
    const text = overview(titleOf(name, entry), draft, edits, changed);
    await unchangedDuring(root, () =>
      job.approve(text, `${isNew ? 'Install' : 'Update'} ${name}?`),
    );
  }
  changeRack(job, () => rack.putInPlace(name, entry));
  giveConsent(home, root);
  return {
    name,
    did: isNew ? 'added' : 'updated',
    path: root,
    version: entry.version,
    code: codeIn(root),
    ...merge,
  };
}

/** For a pack that is in place, as in a colleague's checkout. */
export async function approve(name: string, job: Job): Promise<Change> {
  const root = job.rack.rootOf(name);
  const entry = job.rack.installed(name);
  const change = { name, path: root, version: entry?.version, kept: [], clashed: [] };
  if (isApproved(root, job)) return { ...change, did: 'unchanged' };
  const edits = entry ? editsIn(root, entry.files) : [];
  await unchangedDuring(root, () =>
    job.approve(overview(titleOf(name, entry), root, edits, []), `Let the code of ${name} run?`),
  );
  giveConsent(job.home, root);
  return { ...change, did: 'approved', code: codeIn(root) };
}

export function isApproved(root: string, { rack, home }: Pick<Job, 'rack' | 'home'>): boolean {
  return rack.scope === 'user' || hasConsent(home, root);
}

export function changeRack({ rack, home }: Job, change: () => void): void {
  if (rack.scope === 'project') keepingTrust(home, rack.level, change);
  else change();
}

/** An edit made while the question stands would be lost, or be approved unseen. */
async function unchangedDuring(root: string, ask: () => Promise<void>): Promise<void> {
  const before = canonical(stampedFiles(root));
  await ask();
  if (canonical(stampedFiles(root)) !== before)
    throw new InputError(`${root} changed in the meantime. Nothing was done: try again.`);
}

function titleOf(name: string, entry: Entry | undefined): string {
  const from = entry && `from ${describeSource(entry.pin)}`;
  return [name, entry?.version, from].filter(Boolean).join(' ');
}

function requireContents(draft: string, files: Files, { source }: Entry): void {
  const from = describeSource(source);
  if (kindsIn(draft).some((kind) => kind !== 'plugin' || !files.has(INDEX_FILE))) return;
  throw new InputError(
    files.has(INDEX_FILE)
      ? `${from} is a marketplace. Add one of its packs, as NAME@${from}.`
      : `${from} holds nothing that Waymark uses: no skills, commands, agents, tools, hooks or servers.`,
  );
}
