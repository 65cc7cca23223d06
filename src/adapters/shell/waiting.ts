import { LONGEST_TIMER } from '../../core/limits.ts';

/** The promise's value, or undefined when the time is up or the signal fires. */
export function within<T>(
  milliseconds: number,
  promise: Promise<T>,
  signal?: AbortSignal,
): Promise<T | undefined> {
  const { promise: expired, resolve } = Promise.withResolvers<undefined>();
  const expire = (): void => resolve(undefined);
  const timer = setTimeout(expire, Math.min(milliseconds, LONGEST_TIMER));
  signal?.addEventListener('abort', expire);
  if (signal?.aborted) expire();
  return Promise.race([promise, expired]).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', expire);
  });
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
