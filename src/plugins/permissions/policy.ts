import { deny, type Layout, type Ruling } from '../../api.ts';
import type { Places } from './places.ts';

export type Access = 'read' | 'write';

/** One list of rules. Each look-up gives the first rule that matches, as the user wrote it. */
export interface RuleList {
  /** A rule about the whole tool, or about this target of a tool that takes no path or command. */
  forTool(tool: string, target?: string): string | undefined;
  forPath(tool: string, path: string): string | undefined;
  forCommand(tool: string, command: string): string | undefined;
  /** A rule without wildcards that spells out this whole command line. */
  forLine(tool: string, line: string): string | undefined;
  /** A rule that would match for some value of the command's unknown pieces. */
  couldMatch(command: string): string | undefined;
  mentions(tool: string): boolean;
}

export type Rulebook = Readonly<Record<'allow' | 'ask' | 'deny', RuleList>>;

/** All that a ruling depends on, beside the call and the run. */
export interface Policy {
  readonly layout: Layout;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly rulebook: Rulebook;
  readonly places: Places;
}

const none = (): undefined => undefined;
const EMPTY: RuleList = {
  forTool: none,
  forPath: none,
  forCommand: none,
  forLine: none,
  couldMatch: none,
  mentions: () => false,
};
export const NO_RULES: Rulebook = { allow: EMPTY, ask: EMPTY, deny: EMPTY };

export const STEP_BY_STEP = 'Autonomy is step, which asks before all but reads.';

export const askedBy = (rule: string): string => `The rule ${rule} asks for your approval.`;

export const deniedBy = (rule: string): Ruling =>
  deny(
    `The user's rule ${rule} denies this.`,
    'Do not try another way to the same effect. Go on without it, or give up.',
  );

export const unreadable = (path: string, what: string): Ruling =>
  deny(`${path} holds ${what}, which a run never reads.`, 'Go on without it, or ask the user.');

/** In `auto` nobody is asked, so what would need approval to leave the boundaries is refused. */
export const outOfBounds = (reason: string): Ruling =>
  deny(
    `${reason} Autonomy is auto, which refuses what leaves the boundaries.`,
    'Stay within the workspace and the allowed hosts. For scratch files, use /tmp through bash. Say in your answer what is left for the user.',
  );
