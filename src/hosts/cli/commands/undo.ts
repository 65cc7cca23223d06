import type { Arguments } from '../command.ts';

export async function undo(_given: Arguments): Promise<number> {
  throw new Error('Not built yet.');
}
