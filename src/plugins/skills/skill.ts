import type { Evidence, Layout } from '../../api.ts';
import type { Shelf as AnyShelf } from '../../machinery/shelves.ts';

/** Rules that load a skill without being asked. */
export interface Triggers {
  readonly paths?: readonly string[];
  readonly words?: readonly string[];
  readonly outputs?: readonly string[];
}

/** What a file says of itself. It is cached as JSON, so what is usual is left out. */
export interface Header {
  readonly name?: string;
  readonly description: string;
  /** The one who alone may call for it. */
  readonly onlyFor?: 'user' | 'model';
  readonly triggers?: Triggers;
  readonly evidence?: readonly Evidence[];
  /** The file that the evidence is about. */
  readonly makes?: string;
  /** Why the evidence can't be read, if so. */
  readonly badEvidence?: string;
  readonly problems?: readonly string[];
}

/** A prompt command is a skill of one file, which only the user calls for. */
export interface Skill extends Header {
  readonly kind: 'skill' | 'command';
  readonly name: string;
  /** Its folder's or file's name, to which it also answers. */
  readonly alias: string;
  readonly path: string;
  /** It is the user's or has their consent, and so needs no trust. */
  readonly isOwn: boolean;
  readonly pack?: Shelf['pack'];
}

export type Shelf = AnyShelf<Skill['kind']>;

export interface SkillsOptions {
  readonly layout: Layout;
  /** From config, by the skill's name. */
  readonly triggers: Readonly<Record<string, Triggers>>;
  readonly isTrusted: () => Promise<boolean>;
  /** The other names that may follow a slash, and the one of them that these words call for. */
  readonly othersFor: (words: string) => Promise<{ names: string[]; called?: string }>;
}
