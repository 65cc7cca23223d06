import { digest } from './digest.ts';

export const SEARCH_TOOLS = 'search_tools';
export const CALL_TOOL = 'call_tool';
export const RUN_CODE = 'run_code';

/** What every provider accepts. */
export const PORTABLE_NAME = /^[A-Za-z_][\w-]{0,63}$/;

/** The name that a model is shown. It depends on no other tool, so it never changes. */
export function portableName(name: string): string {
  if (PORTABLE_NAME.test(name)) return name;
  const plain = name.replace(/[^\w-]+/g, '_').replace(/^(?![A-Za-z_])/, '_');
  // The server is at the start, and what tells its tools apart is often at the end.
  const short = plain.length > 55 ? `${plain.slice(0, 30)}_${plain.slice(-24)}` : plain;
  return `${short}_${digest(name).slice(-8)}`;
}

/** The server of `mcp__SERVER__TOOL`. */
export function serverOf(name: string): string | undefined {
  return /^mcp__(.+?)__/.exec(name)?.[1];
}
