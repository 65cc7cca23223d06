import { formatDuration, ToolError } from '../../api.ts';
import type { ToolContract } from './contract.ts';

export const LOOK_FIRST = 'It may have had its effect. Look before you repeat it.';

/** The contract's own advice, for the first of these codes that it declares. */
export function declared(
  { errors }: ToolContract,
  codes: readonly string[],
  message: string,
): ToolError | undefined {
  const code = codes.find((one) => Object.hasOwn(errors, one));
  if (code === undefined) return undefined;
  return new ToolError(code, message, { suggestion: errors[code] ?? '' });
}

export function isRepeatable({ permission, http }: ToolContract): boolean {
  return http?.idempotent ?? permission === 'read-only';
}

export function timedOut(contract: ToolContract): ToolError {
  const retryable = isRepeatable(contract);
  return new ToolError('timeout', `It did not end within ${formatDuration(contract.timeout)}.`, {
    retryable,
    suggestion: retryable ? 'Ask for less, or try again later.' : LOOK_FIRST,
  });
}

export function tooLarge(message: string): ToolError {
  return new ToolError('limit_exceeded', message, { suggestion: 'Ask for less at a time.' });
}
