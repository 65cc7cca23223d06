import { resolve } from 'node:path';
import { canonical, type Layout, type RunContext } from '../../api.ts';
import { pathsOfCheck } from '../../machinery/check-paths.ts';
import { bothNames, statOf } from '../../machinery/disk.ts';
import { matchExactly } from '../../machinery/globs.ts';
import { isInside } from '../../machinery/paths.ts';
import { controlsOf, Fence } from './fence.ts';
import { findRepositories } from './git.ts';
import { Ignored, type IgnoreTexts } from './ignored.ts';
import type { Options } from './index.ts';
import type { Ground } from './survey.ts';

const IGNORED = 'boundaries.ignored';

/** Says what is guarded at each moment of a run, and works out only once what is costly. */
export class Grounds {
  readonly #options: Options;
  readonly #run: RunContext;
  #fence: Fence | undefined;
  #repositories: string[] | undefined;
  #ofChecks: string[] | undefined;
  #frozen: Ignored | undefined;

  constructor(options: Options, run: RunContext) {
    this.#options = options;
    this.#run = run;
  }

  now(): Ground {
    const { layout, denied } = this.#options;
    const { protect, write } = this.#run.boundaries;
    const limits = { protect, write, denied };
    if (!this.#fence || canonical(this.#fence.limits) !== canonical(limits)) {
      this.#fence = new Fence(limits, layout);
    }
    this.#repositories ??= findRepositories(layout.workspace);
    this.#ofChecks ??= filesOfChecksOutside(this.#run, layout);
    const texts = this.#run.recall(IGNORED) as IgnoreTexts | undefined;
    if (texts) this.#frozen ??= new Ignored(layout.workspace, texts);
    return {
      fence: this.#fence,
      controls: [...controlsOf(layout, this.#repositories), ...this.#ofChecks],
      ignored: this.#frozen ?? new Ignored(layout.workspace),
    };
  }

  /** Takes a ground that has been surveyed. Only `write` depends on what is ignored. */
  async freezeIgnored(ground: Ground): Promise<void> {
    if (!ground.fence.limits.write || this.#run.recall(IGNORED) !== undefined) return;
    await this.#run.record(IGNORED, ground.ignored.texts);
  }
}

/** A check's script or expected file outside the workspace, where no re-check would restore it. */
function filesOfChecksOutside({ contract, boundaries, cwd }: RunContext, layout: Layout): string[] {
  const isOpened = matchExactly(boundaries.write ?? [], cwd);
  return [...contract.evidence, ...contract.onChange]
    .filter((one) => one.kind === 'run')
    .flatMap(
      (one) => pathsOfCheck(one.subject, resolve(cwd, one.cwd ?? '.'), layout.userHome).inputs,
    )
    .flatMap(bothNames)
    .filter(
      (path) => !isInside(layout.workspace, path) && statOf(path)?.isFile() && !isOpened(path),
    );
}
