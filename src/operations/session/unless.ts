/** Gives undefined as soon as the signal aborts, whether or not the other side heeds it. */
export async function unless<Answer>(
  signal: AbortSignal,
  ask: () => Promise<Answer>,
): Promise<Answer | undefined> {
  if (signal.aborted) return undefined;
  const { promise: withdrawn, resolve: settle } = Promise.withResolvers<undefined>();
  const withdraw = (): void => settle(undefined);
  signal.addEventListener('abort', withdraw);
  try {
    return await Promise.race([withdrawn, ask()]);
  } finally {
    signal.removeEventListener('abort', withdraw);
  }
}
