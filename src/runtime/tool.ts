import type { Grant } from '../core/boundaries.ts';
import type { CallResult } from '../core/events.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { ToolSpec } from '../core/messages.ts';
import type { RunContext } from './context.ts';

export type Permission = 'read-only' | 'write' | 'dangerous';

/** One thing that a call would do. It feeds the guards, snapshots and parallel scheduling. */
export interface Touch {
  readonly kind: 'read' | 'write' | 'exec' | 'send';
  /** An absolute path, a shell command or an address. */
  readonly target: string;
  /** The file has other names, which a write would change too. */
  readonly aliased?: boolean;
}

export interface CallContext extends RunContext {
  /** The call's id, which no other call of this run has. */
  readonly call: string;
  /** What the guards, or a person, have opened to this call. */
  readonly grant: Grant;
  /** A program reads the result, so the tool need not cut it to fit a window. */
  readonly uncut: boolean;
}

export type ToolOutput =
  | string
  | (Omit<CallResult, 'error' | 'kept'> & {
      /** What a program gets in place of `text`: whole, structured, and never in the journal. */
      readonly value?: Json;
    });

/** Turns a call's whole output into the little that the journal keeps of it for a program. */
export type Keep = (output: { readonly text: string; readonly value?: Json }) => Json;

/** Tools that are not all known when their plugin loads, such as a server's. */
export interface ToolSource {
  /** Those known so far. It starts nothing. */
  known(): readonly Tool[];
  /** The names of servers whose tools are not known yet, as a hint to the model. */
  unopened?(): readonly string[];
  /** Learns of the tool with this name, if that could be its own, or else of all its tools. */
  discover(run: RunContext, name?: string): Promise<void>;
}

/** What a call would do to a file. */
export interface Preview {
  /** Absolute. */
  readonly path: string;
  /** Absent for a new file. */
  readonly before?: string;
  readonly after: string;
  /** Unified, and whole. */
  readonly diff: string;
}

export interface Tool<Input = JsonObject> extends ToolSpec {
  readonly permission: Permission;
  /** A JSON Schema of the result's `value`, for the signature that a program is written against. */
  readonly output?: JsonObject;
  /** False: the model finds it by search, and a call of it works. Tools from outside are `if-room`. */
  readonly listed?: boolean | 'if-room';
  /** Whether it may run again after a crash or a wait. By default, only a read-only tool may. */
  readonly repeatable?: boolean;
  /** Files may change while it runs, so no other tool's reads run beside it. `alone`: nor its own. */
  readonly apart?: boolean | 'alone';
  /** Though it is read-only, files are watched around its calls as around a command. */
  readonly watched?: boolean;
  touches?(input: Input, run: RunContext): readonly Touch[];
  /** For a person who is asked to approve the call. It must change nothing. */
  preview?(input: Input, run: RunContext): Promise<Preview | undefined>;
  /** Gets input that fits the schema. Throws a `ToolError` to tell the model of a failure. */
  run(input: Input, context: CallContext): ToolOutput | Promise<ToolOutput>;
}
