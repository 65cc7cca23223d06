export interface Flag {
  readonly help: string;
  /** What the help calls its value. A flag without one is a switch. */
  readonly value?: string;
  /** One letter that stands for it. */
  readonly short?: string;
  readonly repeats?: boolean;
}

export type Flags = Readonly<Record<string, Flag>>;

/** A command line, taken apart. All values are text, just as they were typed. */
export interface Arguments {
  readonly words: readonly string[];
  has(flag: string): boolean;
  one(flag: string): string | undefined;
  all(flag: string): string[];
}

export interface Command {
  readonly usage: string;
  readonly summary: string;
  readonly flags: Flags;
  /** The fewest and the most words that it takes beside its flags. */
  readonly words: readonly [number, number];
  /** Imports the command's work, so that a start loads only one. */
  load(): Promise<(given: Arguments) => Promise<number>>;
}
