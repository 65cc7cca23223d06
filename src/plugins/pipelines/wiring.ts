import type { Evidence, Json, Layout, RunEvidence } from '../../api.ts';

export interface PipelinesOptions {
  readonly layout: Layout;
  /** From config, by the pipeline's name. */
  readonly settings: Readonly<Record<string, Readonly<Record<string, Json>>>>;
  /** The checks of a project that is not trusted. */
  readonly unvetted: readonly RunEvidence[];
  readonly isTrusted: () => Promise<boolean>;
  /** Throws `InputError` where a gate needs a tool that the project lacks. */
  readonly requireTool: (gate: Evidence) => Promise<void>;
  /** The skill or prompt command that the words call for. */
  readonly skillFor: (words: string) => Promise<{ readonly isOwn: boolean } | undefined>;
}

/** The directors: of a whole pipeline, and of a child that needs no model. */
export const PIPELINE = 'pipelines';
export const WITHOUT_MODEL = 'pipelines.program';

/** Records whether a pipeline has the turn. */
export const ACTIVE = 'pipelines.active';

/** Records what the user has said to it, until the next step takes that over. */
export const REMARKS = 'pipelines.remarks';
