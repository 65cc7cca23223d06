/** All that a plugin may import. */

export { codeOf, messageOf, ToolError } from './core/errors.ts';
export type { Json, JsonObject } from './core/json.ts';
export type { Image } from './core/messages.ts';
export type { Command, Ended, Shell } from './core/ports.ts';
export type { RunContext } from './runtime/context.ts';
export type { CallContext, Tool, ToolOutput, Touch } from './runtime/tool.ts';

import type { Tool } from './runtime/tool.ts';
export interface Host {
  tool<Input>(tool: Tool<Input>): void;
  defer(cleanup: () => unknown): void;
}
export type Plugin = (host: Host) => void | Promise<void>;
