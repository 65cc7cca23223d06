import type { Conversation } from '../conversation.ts';
import type { CommandInfo } from '../types.ts';

export interface Command extends CommandInfo {
  /**
   * `now`: it only reads. `queue`: once the run rests. `steer`: between two steps, or at once
   * without input, since it then only shows how things stand.
   */
  readonly when: 'now' | 'steer' | 'queue';
  /** Throws to refuse. One that starts a run hands it to `talk.follow`. */
  run(input: string, talk: Conversation): void | Promise<void>;
}
