/** All that a plugin may import. */

export { type Grant, withGrant } from './core/boundaries.ts';
export { type Charter, OUT_OF_CLAIMS, type Role } from './core/children.ts';
export type * from './core/contract.ts';
export { judgeOf, runsCode } from './core/contract.ts';
export { canonical, digest } from './core/digest.ts';
export { codeOf, InputError, ModelError, messageOf, ToolError } from './core/errors.ts';
export type {
  Answer,
  Autonomy,
  CallResult,
  Entry,
  Event,
  Layout,
  Remembered,
} from './core/events.ts';
export { gistOf, inputOf } from './core/gist.ts';
export type { History, Told } from './core/history.ts';
export { isObject, type Json, type JsonObject } from './core/json.ts';
export { count, describeCost, formatDuration, LONGEST_TIMER } from './core/limits.ts';
export { callsOf, type Image, type Message, type Prompt, textOf } from './core/messages.ts';
export { APPROVED_PLAN, type Planning } from './core/planning.ts';
export { definitionOf, portableSchema } from './core/portable-schema.ts';
export type { Change, Command, Ended, Sandbox, Shell, Version, Workspace } from './core/ports.ts';
export type { Result } from './core/result.ts';
export type { RunChange } from './core/state.ts';
export {
  limitOf,
  roomForMaterial,
  tokensOf,
  tokensOfHead,
  tokensOfMessages,
} from './core/tokens.ts';
export { portableName } from './core/tool-names.ts';
export { defused, fromWaymark, PLAN, tagged } from './core/wording.ts';
export type { RunContext } from './runtime/context.ts';
export { allow, ask, deny } from './runtime/guard.ts';
export type { Host, Plugin } from './runtime/host.ts';
export type { Order } from './runtime/order.ts';
export type {
  Attempt,
  ClearedCall,
  CommandContext,
  EvidenceKind,
  Fact,
  Guard,
  Intercepted,
  Interception,
  InterceptorContext,
  Offer,
  Past,
  Report,
  RoundEnding,
  Ruling,
  Section,
  Seeded,
  SlashCommand,
  Standing,
} from './runtime/slots.ts';
export type { CallContext, Preview, Tool, ToolOutput, ToolSource, Touch } from './runtime/tool.ts';
