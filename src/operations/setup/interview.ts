export interface Choice {
  readonly label: string;
  readonly detail?: string;
}

/** A host's dialogs. Each gives `undefined` where the user backs out. */
export interface Interview {
  /** Gives the index of the choice. */
  choose(title: string, choices: Choice[]): Promise<number | undefined>;
  input(prompt: string, options?: { secret?: boolean }): Promise<string | undefined>;
  tell(text: string): void;
}

export async function pick<Item extends Choice>(
  interview: Interview,
  title: string,
  items: Item[],
): Promise<Item | undefined> {
  const index = await interview.choose(title, items);
  return index === undefined ? undefined : items[index];
}
