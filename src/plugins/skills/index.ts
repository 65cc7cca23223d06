import type { Layout, Plugin } from '../../api.ts';

export interface SkillsOptions {
  readonly layout: Layout;
  /** From config, by the skill's name. */
  readonly triggers: Readonly<
    Record<string, { paths?: string[]; words?: string[]; outputs?: string[] }>
  >;
  readonly isTrusted: () => Promise<boolean>;
}

export const skills =
  (_options: SkillsOptions): Plugin =>
  () =>
    undefined;

export async function listSkills(): Promise<never> {
  throw new Error('Not built yet.');
}
