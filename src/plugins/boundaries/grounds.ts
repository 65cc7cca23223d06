import { canonical, type RunContext } from '../../api.ts';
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
    const texts = this.#run.recall(IGNORED) as IgnoreTexts | undefined;
    if (texts) this.#frozen ??= new Ignored(layout.workspace, texts);
    return {
      fence: this.#fence,
      controls: controlsOf(layout, this.#repositories),
      ignored: this.#frozen ?? new Ignored(layout.workspace),
    };
  }

  /** Takes a ground that has been surveyed. Only `write` depends on what is ignored. */
  async freezeIgnored(ground: Ground): Promise<void> {
    if (!ground.fence.limits.write || this.#run.recall(IGNORED) !== undefined) return;
    await this.#run.record(IGNORED, ground.ignored.texts);
  }
}
