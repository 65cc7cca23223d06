/** Milliseconds that work gets to wind up by itself, such as ending its processes. */
const GRACE = 3000;

/** Gives up on work that ignores its signal, so that no plugin can hang a run. */
export async function untilAborted<Value>(
  work: () => Promise<Value>,
  signal: AbortSignal,
): Promise<Value> {
  const abandoned = Promise.withResolvers<never>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const onAbort = (): void => {
    timer = setTimeout(() => abandoned.reject(signal.reason), GRACE);
  };
  signal.addEventListener('abort', onAbort, { once: true });
  try {
    return await Promise.race([work(), abandoned.promise]);
  } finally {
    signal.removeEventListener('abort', onAbort);
    clearTimeout(timer);
  }
}
