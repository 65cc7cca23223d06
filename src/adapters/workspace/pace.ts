const SLICE = 10;

let rested = 0;

/** Whether long work has held the event loop for a whole slice, and should `rest`. */
export function isTired(): boolean {
  return Math.abs(Date.now() - rested) > SLICE;
}

export async function rest(): Promise<void> {
  await new Promise((resolve) => setImmediate(resolve));
  rested = Date.now();
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
