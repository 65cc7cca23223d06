import { devNull } from 'node:os';
import { canonical, type Json, type JsonObject, type RunContext, type Shell } from '../../api.ts';
import { execute, nameOf, type Said } from './execute.ts';
import type { Options } from './index.ts';
import type { Hook, HookEvent } from './roster.ts';
import { transcriptOf } from './transcript.ts';

/** All that the hooks of one event said. */
export type Heard = Omit<Said, 'input' | 'message'> & {
  /** The different inputs that they would give a call. */
  readonly inputs: readonly Json[];
};

/** Finds the hooks for an event, and runs them side by side. */
export class Dispatcher {
  readonly #hooks: readonly Hook[];
  readonly #options: Options;
  readonly #shell: Shell;
  readonly #withheld = new Set<string>();

  constructor(hooks: readonly Hook[], options: Options) {
    this.#hooks = hooks;
    this.#options = options;
    this.#shell = options.openShell();
  }

  /** Without `names`, the event takes no matcher. A command that stands twice runs once. */
  find(event: HookEvent, names?: readonly string[]): Hook[] {
    const found = this.#hooks.filter(
      (hook) => hook.event === event && (names?.some((name) => hook.matches(name)) ?? true),
    );
    const keyOf = ({ command, variables }: Hook): string => canonical([command, variables]);
    return [...new Map(found.map((hook) => [keyOf(hook), hook])).values()];
  }

  /** There is no `run` for words that have not been stored yet. */
  async fire(hooks: readonly Hook[], fields: JsonObject, run?: RunContext): Promise<Heard> {
    const all = await Promise.all(hooks.map((hook) => this.#hear(hook, fields, run)));
    for (const { message } of all) if (message) this.#options.notice(message);
    const joined = (key: 'block' | 'ask' | 'stop' | 'context'): string | undefined =>
      all.flatMap((said) => said[key] ?? []).join('\n') || undefined;
    const inputs = all.filter(({ input }) => input !== undefined).map(({ input }) => input ?? null);
    return {
      block: joined('block'),
      ask: joined('ask'),
      stop: joined('stop'),
      context: joined('context'),
      inputs: [...new Map(inputs.map((input) => [canonical(input), input])).values()],
    };
  }

  close(): Promise<void> {
    return this.#shell.close();
  }

  async #hear(hook: Hook, fields: JsonObject, run?: RunContext): Promise<Said> {
    const objection = hook.objection();
    if (objection) {
      const text = `${nameOf(hook)} was not run: ${objection}.`;
      const isNews = !this.#withheld.has(text);
      this.#withheld.add(text);
      await run?.caveat(`hook ${hook.event} ${hook.command}`, text);
      // A person decides in the place of a guard that can't run.
      return { ask: text, message: isNews ? text : undefined };
    }

    const { run: id, layout, mask } = this.#options;
    const input = {
      session_id: id.split('-')[0],
      transcript_path: devNull,
      cwd: layout.cwd,
      permission_mode: run?.charter.planning ? 'plan' : 'default',
      hook_event_name: hook.event,
      ...(run?.charter.parent && { agent_id: id, agent_type: run.charter.role?.name ?? '' }),
      ...fields,
    };
    const signal = run?.signal ?? new AbortController().signal;
    const isAtStop = hook.event === 'Stop' || hook.event === 'SubagentStop';
    const transcript = run && isAtStop ? await transcriptOf(run) : undefined;
    return execute(hook, input, { shell: this.#shell, layout, signal, mask, transcript });
  }
}
