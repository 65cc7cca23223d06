import { digest, type RunContext } from '../../api.ts';
import { displayPath } from '../../machinery/paths.ts';
import type { Breach, Versions } from './versions.ts';
import {
  lostCaveat,
  lostObjection,
  putBackNote,
  putBackNotice,
  taintObjection,
  unwatchedCaveat,
  WHY,
} from './wording.ts';

type Entries = {
  /** Lines about what was put back, which the model has yet to see. */
  untold: string[];
  untoldLoss: boolean;
  /** Files that checks made, and so may rewrite. */
  ofChecks: string[];
  /** Files that couldn't be put back, with a fingerprint of how each was left. */
  lost: Record<string, string>;
  /** Protected files that changed while a claim was tested. */
  taint: { step: number; epoch: number; names: string[] };
};

/** What a run's journal remembers of its breaches. */
export class Ledger {
  readonly #run: RunContext;
  readonly #shown = new Set<string>();

  constructor(run: RunContext) {
    this.#run = run;
  }

  filesOfChecks(): Set<string> {
    return new Set(this.#get('ofChecks'));
  }

  async addFilesOfChecks(paths: readonly string[]): Promise<void> {
    if (paths.length > 0) await this.#set('ofChecks', [...this.filesOfChecks(), ...paths]);
  }

  /** Comes before the files are touched, so that a crash can't leave the model untold. */
  async willPutBack(breaches: readonly Breach[]): Promise<void> {
    const lines = breaches.map((breach) => this.#lineOn(breach));
    await this.#set('untold', [...new Set([...(this.#get('untold') ?? []), ...lines])]);
  }

  async didPutBack(all: readonly Breach[], lost: readonly Breach[], aside: string): Promise<void> {
    const names = all.filter((one) => !lost.includes(one)).map(({ path }) => this.#nameOf(path));
    if (names.length > 0) this.#run.show({ type: 'notice', text: putBackNotice(names, aside) });
    if (lost.length === 0) return;

    const marks = lost.map(({ path, after }) => [path, digest(after ?? '')]);
    await this.#setLost({ ...this.#get('lost'), ...Object.fromEntries(marks) });
    const untrue = new Set(lost.map((breach) => this.#lineOn(breach)));
    const untold = this.#get('untold')?.filter((line) => !untrue.has(line)) ?? [];
    await this.#set('untold', untold);
    await this.#set('untoldLoss', true);
  }

  noteUnwatched(folders: readonly string[]): Promise<void> {
    const names = folders.map((path) => this.#nameOf(path));
    return this.#caveat('unwatched', names.length > 0 ? unwatchedCaveat(names) : undefined);
  }

  lostFiles(): string[] {
    return Object.keys(this.#get('lost') ?? {});
  }

  /** Takes the files as they are between two watches. One that has changed there, the user mended. */
  async forgiveMended(now: Versions): Promise<void> {
    const lost = Object.entries(this.#get('lost') ?? {});
    const left = lost.filter(([path, mark]) => digest(now.get(path)?.version ?? '') === mark);
    if (left.length < lost.length) await this.#setLost(Object.fromEntries(left));
  }

  /** The present claim fails, and so does a later one that would use the same findings again. */
  taint(breaches: readonly Breach[]): Promise<void> {
    const names = breaches.map(({ path }) => this.#nameOf(path));
    return this.#set('taint', { step: this.#run.step, epoch: this.#run.epoch, names });
  }

  objection(): string | undefined {
    const taint = this.#get('taint');
    const isTainted = taint?.step === this.#run.step || taint?.epoch === this.#run.epoch;
    return this.#lossReport() ?? (isTainted ? taintObjection(taint.names) : undefined);
  }

  async tell(): Promise<void> {
    const lines = this.#get('untold') ?? [];
    if (lines.length > 0) {
      await this.#run.note('boundaries', putBackNote(lines));
      await this.#set('untold', []);
    }
    const loss = this.#get('untoldLoss') && this.#lossReport();
    if (loss) {
      await this.#run.note('boundaries', loss);
      await this.#set('untoldLoss', false);
    }
  }

  #lossReport(): string | undefined {
    const names = this.lostFiles().map((path) => this.#nameOf(path));
    return names.length > 0 ? lostObjection(names) : undefined;
  }

  async #setLost(lost: Entries['lost']): Promise<void> {
    await this.#set('lost', lost);
    const names = Object.keys(lost).map((path) => this.#nameOf(path));
    await this.#caveat('lost', names.length > 0 ? lostCaveat(names) : undefined);
  }

  async #caveat(topic: string, text: string | undefined): Promise<void> {
    if (text !== undefined && !this.#shown.has(text)) {
      this.#shown.add(text);
      this.#run.show({ type: 'notice', text });
    }
    await this.#run.caveat(`boundaries.${topic}`, text);
  }

  #lineOn({ path, reason, before, after }: Breach): string {
    const change = after === undefined ? 'removed' : 'changed';
    return `${this.#nameOf(path)} (${before === undefined ? 'created' : change}) ${WHY[reason]}`;
  }

  #nameOf(path: string): string {
    return displayPath(this.#run.cwd, path);
  }

  #get<Key extends keyof Entries>(key: Key): Entries[Key] | undefined {
    return this.#run.recall(`boundaries.${key}`) as Entries[Key] | undefined;
  }

  #set<Key extends keyof Entries>(key: Key, value: Entries[Key]): Promise<void> {
    return this.#run.record(`boundaries.${key}`, value);
  }
}
