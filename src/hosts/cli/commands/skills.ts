import type { Arguments } from '../command.ts';

export async function skills(_given: Arguments): Promise<number> {
  throw new Error('Not built yet.');
}
