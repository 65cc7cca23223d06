import type { Evidence } from '../core/contract.ts';
import type { PluginProvider, PluginSandbox, PluginStorage } from '../core/plugin-ports.ts';
import type { Scope } from '../kernel/kernel.ts';
import * as slots from './slots.ts';
import type { Tool, ToolSource } from './tool.ts';

/** What a plugin registers through. All of it is undone when the plugin is unloaded. */
export interface Host {
  /** A later tool of the same name replaces an earlier one. */
  tool<Input>(tool: Tool<Input>): void;
  toolSource(source: ToolSource): void;
  guard(guard: slots.Guard): void;
  evidence<Kind extends Evidence>(kind: slots.EvidenceKind<Kind>): void;
  audit(audit: slots.Audit): void;
  intercept(interceptor: slots.Interceptor): void;
  /** Sections of the system text. They are read once, when the run begins. */
  system(source: slots.SystemSource): void;
  reader(reader: slots.Reader): void;
  /** Runs after each call that was carried out, reads included. */
  afterCall(hook: slots.CallHook): void;
  /** Runs before each request of the loop. */
  beforeAsk(hook: slots.Hook): void;
  /**
   * These run around each call and each check that could change something. `afterWrite` also gets a
   * call with no touches for what a job, or an interrupted command, may have written.
   */
  beforeWrite(hook: slots.WriteHook): void;
  afterWrite(hook: slots.WriteHook): void;
  /** The last one counts. */
  compactor(compactor: slots.Compactor): void;
  director(director: slots.Director): void;
  /** The last one counts. */
  rounds(rounds: slots.Rounds): void;
  /** Hears each event once it is durable. */
  listen(listener: slots.Listener): void;
  /** A later command of the same name replaces an earlier one, but never a built-in one. */
  command(command: slots.SlashCommand): void;
  provider(provider: PluginProvider): void;
  /** The last one counts. */
  sandbox(sandbox: PluginSandbox): void;
  storage(storage: PluginStorage): void;
  defer(cleanup: () => unknown): void;
}

export type Plugin = (host: Host) => void | Promise<void>;

export function hostFor(scope: Scope): Host {
  return {
    // The runtime checks input against the tool's schema, which is what makes it an `Input`.
    tool: (tool) => scope.add(slots.TOOLS, tool as unknown as Tool),
    toolSource: (source) => scope.add(slots.TOOL_SOURCES, source),
    guard: (guard) => scope.add(slots.GUARDS, guard),
    evidence: (kind) => scope.add(slots.EVIDENCE, kind),
    audit: (audit) => scope.add(slots.AUDITS, audit),
    intercept: (interceptor) => scope.add(slots.INTERCEPTORS, interceptor),
    system: (source) => scope.add(slots.SYSTEM, source),
    reader: (reader) => scope.add(slots.READERS, reader),
    afterCall: (hook) => scope.add(slots.AFTER_CALL, hook),
    beforeAsk: (hook) => scope.add(slots.BEFORE_ASK, hook),
    beforeWrite: (hook) => scope.add(slots.BEFORE_WRITE, hook),
    afterWrite: (hook) => scope.add(slots.AFTER_WRITE, hook),
    compactor: (compactor) => scope.add(slots.COMPACTORS, compactor),
    director: (director) => scope.add(slots.DIRECTORS, director),
    rounds: (rounds) => scope.add(slots.ROUNDS, rounds),
    listen: (listener) => scope.add(slots.LISTENERS, listener),
    command: (command) => scope.add(slots.COMMANDS, command),
    provider: (provider) => scope.add(slots.PROVIDERS, provider),
    sandbox: (sandbox) => scope.add(slots.SANDBOXES, sandbox),
    storage: (storage) => scope.add(slots.STORAGES, storage),
    defer: (cleanup) => scope.defer(cleanup),
  };
}
