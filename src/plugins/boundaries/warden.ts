import { join } from 'node:path';
import type { Attempt, ClearedCall, Layout, Ruling, RunContext } from '../../api.ts';
import { inspect } from '../../machinery/disk.ts';
import { restoreAll } from '../../machinery/restore-all.ts';
import { Grounds } from './grounds.ts';
import { ruleOnWrite } from './guard.ts';
import type { Options } from './index.ts';
import { Ledger } from './ledger.ts';
import { asideFolder, mend } from './mend.ts';
import { Survey } from './survey.ts';
import { isCheck, type Judged, judge, suspectIn } from './suspects.ts';
import type { Breach } from './versions.ts';
import { Watch } from './watch.ts';

/** Keeps a watch for as long as the model's code runs, and undoes what that code may not do. */
export class Warden {
  readonly #run: RunContext;
  readonly #layout: Layout;
  readonly #grounds: Grounds;
  readonly #ledger: Ledger;
  /** Exists for as long as the watch does, so that it outlasts a crash. */
  readonly #file: string;
  #watch: Watch | undefined;
  #isInCall = false;

  constructor(options: Options, run: RunContext) {
    this.#run = run;
    this.#layout = options.layout;
    this.#grounds = new Grounds(options, run);
    this.#ledger = new Ledger(run);
    this.#file = join(options.layout.home, 'watches', `${run.id}.json`);
    this.#watch = Watch.recover(this.#file, options.layout);
  }

  rule(attempt: Attempt): Ruling {
    const ground = this.#grounds.now();
    const guardedFiles = () => new Survey(ground).files.keys();
    return ruleOnWrite(attempt, { ...ground, run: this.#run, guardedFiles });
  }

  /** No hook comes before the baseline, so the ignored files that it made are known by their age. */
  async afterBaseline(from: number, to: number): Promise<void> {
    const changes = await this.#run.changes();
    const known = new Map(changes.map((change) => [join(this.#run.root, change.path), change]));
    const isMade = (path: string): boolean => {
      const born = inspect(path)?.birthtimeMs ?? 0;
      return known.has(path) ? !known.get(path)?.before : born >= from && born <= to + 1;
    };
    const { files } = new Survey(this.#grounds.now());
    await this.#ledger.addFilesOfChecks([...files.keys()].filter(isMade));
  }

  async beforeWrite(call?: ClearedCall): Promise<void> {
    await this.#review();
    const namesItsFiles = call?.touches.every(({ kind }) => kind === 'read' || kind === 'write');
    if (namesItsFiles && !this.#watch) return;

    const suspect = suspectIn(call, this.#watch !== undefined);
    this.#watch ??= await this.#begin();
    this.#watch.suspect = suspect;
    this.#watch.save(this.#file);
    this.#isInCall = true;
  }

  async afterWrite(call?: ClearedCall): Promise<void> {
    const isUnattended = call?.touches.length === 0;
    if (isUnattended && this.#isInCall && !this.#run.signal.aborted) return;
    this.#isInCall = false;
    await this.#review();
  }

  async beforeAsk(): Promise<void> {
    await this.#review();
    await this.#ledger.tell();
  }

  async audit(): Promise<string | undefined> {
    await this.#review({ isInClaim: true });
    if (!this.#watch && this.#ledger.lostFiles().length > 0) await this.#begin();
    return this.#ledger.objection();
  }

  /** A job can outlast the journal. What it did last is undone all the same, without a record. */
  async finish(): Promise<void> {
    if (!this.#watch) return;
    const { shell, workspace } = this.#run;
    await shell.close();
    const { forbidden } = await this.#judge(this.#watch);
    await mend(forbidden, 'run', this.#layout, (changes) => restoreAll(changes, workspace));
    Watch.discard(this.#file);
  }

  async #begin(): Promise<Watch> {
    const ground = this.#grounds.now();
    const watch = await Watch.begin(ground, this.#run.workspace);
    await this.#grounds.freezeIgnored(watch.ground);
    await this.#ledger.forgiveMended(watch.versions);
    await this.#ledger.noteUnwatched(watch.unwatched);
    return watch;
  }

  /** The watch ends here, unless a job goes on. */
  async #review({ isInClaim = false } = {}): Promise<void> {
    const watch = this.#watch;
    if (!watch) return;
    // Asked before the look, since a job may write and then end during it.
    const goesOn = this.#run.shell.busy();
    const { allowed, forbidden } = await this.#judge(watch);

    if (watch.suspect === 'check') {
      const made = allowed.filter(({ before }) => before === undefined);
      await this.#ledger.addFilesOfChecks(made.map(({ path }) => path));
    }
    const lost = await this.#undo(forbidden, isInClaim || isCheck(watch.suspect));
    for (const breach of [...allowed, ...lost]) watch.accept(breach);

    watch.suspect = 'command';
    if (goesOn) return watch.save(this.#file);
    Watch.discard(this.#file);
    this.#watch = undefined;
  }

  async #judge(watch: Watch): Promise<Judged> {
    const { workspace, shell } = this.#run;
    const breaches = await watch.breaches(workspace);
    const sandbox = breaches.length > 0 ? await shell.sandbox() : undefined;
    return judge(breaches, watch, { sandbox, filesOfChecks: this.#ledger.filesOfChecks() });
  }

  /** Returns what couldn't be put back. */
  async #undo(breaches: readonly Breach[], isInClaim: boolean): Promise<Breach[]> {
    if (breaches.length === 0) return [];
    const barred = breaches.filter(({ reason }) => reason === 'protected' || reason === 'denied');
    await this.#ledger.willPutBack(breaches);
    if (isInClaim && barred.length > 0) await this.#ledger.taint(barred);

    // As a check's, the put-back leaves the findings standing.
    const by = isInClaim && barred.length === 0 ? 'check' : 'run';
    const lost = await mend(breaches, by, this.#layout, this.#run.putBack);
    await this.#ledger.didPutBack(breaches, lost, asideFolder(this.#layout));
    return lost;
  }
}
