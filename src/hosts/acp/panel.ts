import * as acp from '@agentclientprotocol/sdk';
import { InputError } from '../../core/errors.ts';
import type { Autonomy, Entry } from '../../core/events.ts';
import type { Progress } from '../../core/ports.ts';
import type { Result } from '../../core/result.ts';
import { fenced } from '../../machinery/markdown.ts';
import type { Reply } from '../../operations/reply.ts';
import { openSession } from '../../operations/session/index.ts';
import type {
  Choice,
  CommandInfo,
  Front,
  Request,
  Session,
  Standing,
} from '../../operations/session/types.ts';
import type { StartOptions } from '../../settings/options.ts';
import { readBookmark, writeBookmark } from './bookmarks.ts';
import type { Editor } from './editor.ts';
import { wordsOf } from './prompt.ts';
import { asMcpJson } from './servers.ts';
import { Transcript } from './transcript.ts';
import { stopReasonOf, verdictOf } from './verdict.ts';

const MODES: acp.SessionMode[] = [
  { id: 'step', name: 'Step', description: 'Asks before each change' },
  { id: 'guarded', name: 'Guarded', description: 'Asks before what is dangerous or reaches out' },
  { id: 'auto', name: 'Auto', description: 'Never asks, and refuses what would leave the sandbox' },
];

/** From a prompt until its reply. Only then can the person be asked anything. */
interface Turn {
  readonly cancelled: AbortController;
  readonly errors: string[];
  result?: Result;
  atLimit?: true;
}

/** One conversation in an editor. */
export class Panel implements Front {
  readonly env = process.env;
  readonly cwd: string;
  readonly mcpServers: Front['mcpServers'];
  readonly #editor: Editor;
  readonly #transcript: Transcript;
  readonly #session: Session;
  #commands: CommandInfo[] = [];
  #turn: Turn | undefined;
  /** The wait for an answer that the last turn ended on. */
  #question: string | undefined;
  #isLoading = false;
  /** What the editor and the bookmark were last told. */
  #known: { run?: string; autonomy?: Autonomy; usage?: string } = {};
  #download: string | undefined;

  constructor(
    editor: Editor,
    cwd: string,
    options: StartOptions,
    servers: readonly acp.McpServer[],
  ) {
    this.cwd = cwd;
    this.mcpServers = asMcpJson(servers);
    this.#editor = editor;
    this.#transcript = new Transcript(editor, cwd);
    this.#session = openSession(options, this);
  }

  async create(): Promise<acp.SessionModeState> {
    writeBookmark(this.#editor.sessionId, undefined);
    return this.#opened();
  }

  async load(): Promise<acp.SessionModeState> {
    const { sessionId } = this.#editor;
    const bookmark = readBookmark(sessionId);
    if (!bookmark) throw acp.RequestError.sessionNotFound(sessionId);
    this.#known.run = bookmark.run;
    this.#isLoading = true;
    if (bookmark.run) await this.#session.open(bookmark.run);
    this.#isLoading = false;
    return this.#opened();
  }

  greet(): void {
    const availableCommands = this.#commands.map(({ name, summary, hint }) => ({
      name,
      description: summary,
      input: hint ? { hint } : undefined,
    }));
    this.#editor.send({ sessionUpdate: 'available_commands_update', availableCommands });
  }

  /** A prompt that arrives during another steers it, and both end together. */
  async prompt(blocks: acp.ContentBlock[], withdrawn: AbortSignal): Promise<acp.StopReason> {
    const words = wordsOf(blocks, this.cwd);
    const [first] = words.text.split(/\s/, 1);
    const isCommand = this.#commands.some(({ name }) => first === `/${name}`);
    const answers = isCommand ? undefined : this.#question;
    const isFirst = !this.#turn;
    const turn = (this.#turn ??= { cancelled: new AbortController(), errors: [] });
    const cancel = (): void => void this.cancel();
    withdrawn.addEventListener('abort', cancel);
    const { refused } = await this.#session.submit({ ...words, answers });
    withdrawn.removeEventListener('abort', cancel);
    if (isFirst) this.#turn = undefined;

    if (turn.cancelled.signal.aborted) return 'cancelled';
    if (turn.result?.status === 'failed') throw new Error(turn.result.reason);
    if (refused)
      throw new InputError(turn.errors.join('\n') || 'That was not sent. Send it again.');
    for (const error of turn.errors.splice(0)) this.tell(error);
    return stopReasonOf(turn.result, turn.atLimit);
  }

  async setMode(id: string): Promise<void> {
    const ids = MODES.map((mode) => mode.id);
    if (!ids.includes(id)) throw new InputError(`The modes are ${ids.join(', ')}, not "${id}".`);
    const { busy } = this.#session.standing;
    const changing = this.#session.submit({ text: `/autonomy ${id}` });
    // During a turn, that resolves only at its end.
    if (!busy) await changing;
  }

  async cancel(): Promise<void> {
    this.#turn?.cancelled.abort();
    await this.#session.interrupt();
  }

  close(): Promise<void> {
    this.#turn?.cancelled.abort();
    return this.#session.close();
  }

  async decide(request: Request, signal: AbortSignal): Promise<Reply | undefined> {
    if (!this.#turn) return undefined;
    const call = this.#transcript.callFor(request.call, request.text.split('\n', 1)[0] ?? '');
    const reply = await (request.kind === 'question'
      ? this.#editor.ask(request, call, signal)
      : this.#editor.approve(request, call, signal));
    // A question that is left to the next message has not failed.
    if (request.kind === 'question' && !reply) this.#transcript.end(call.toolCallId, true);
    if (call.toolCallId !== request.call)
      this.#transcript.end(call.toolCallId, !!reply && !reply.deny);
    return reply;
  }

  async choose(title: string, choices: readonly Choice[]): Promise<number | undefined> {
    if (!this.#turn) return undefined;
    const call = this.#transcript.callFor(undefined, title);
    const labels = choices.map(({ label, detail }) => (detail ? `${label} (${detail})` : label));
    const index = await this.#editor.pick(call, labels, 'No', this.#turn.cancelled.signal);
    this.#transcript.end(call.toolCallId, true);
    return index;
  }

  async consent(question: string): Promise<boolean> {
    return (await this.choose(question, [{ label: 'Yes' }])) === 0;
  }

  tell(text: string, tone?: 'error'): void {
    if (tone && this.#turn) this.#turn.errors.push(text);
    else this.#transcript.say(fenced(text));
  }

  onEntry(entry: Entry): void {
    if (this.#turn && entry.event.type === 'run.closed') this.#turn.atLimit = entry.event.atLimit;
    this.#transcript.hear(entry);
  }

  onProgress(progress: Progress): void {
    this.#transcript.show(progress);
  }

  onDownload(label: string): void {
    if (label !== this.#download) this.#transcript.say(`> ${label}…`);
    this.#download = label;
  }

  onStarted(run: string): void {
    this.#bookmark(run);
  }

  onResult(result: Result): void {
    if (this.#turn) this.#turn.result = result;
    this.#question = result.waiting?.kind === 'question' ? result.waiting.id : undefined;
    this.#transcript.rest(result.status === 'waiting', result.status !== 'cancelled');
    // A failure is the prompt's error.
    if (result.status !== 'failed' || !this.#turn) this.#transcript.say(verdictOf(result));
  }

  /** An editor can't clear what it shows, so only a load replays the past. */
  onSwitched(past: Iterable<Entry>): void {
    const { run } = this.#session.standing;
    this.#bookmark(run);
    if (run && this.#isLoading) this.#transcript.replay(run, past);
    else this.#transcript.say(run ? `*This is now run ${run}.*` : '*This is a new conversation.*');
  }

  onStatus({ autonomy, context, usage: { cost } }: Standing): void {
    if (this.#known.autonomy && autonomy !== this.#known.autonomy)
      this.#editor.send({ sessionUpdate: 'current_mode_update', currentModeId: autonomy });
    const usage = JSON.stringify([context, cost]);
    if (context && usage !== this.#known.usage) {
      const spent = cost === null ? undefined : { amount: cost, currency: 'USD' };
      const { used, window: size } = context;
      this.#editor.send({
        sessionUpdate: 'usage_update',
        used: Math.round(used),
        size,
        cost: spent,
      });
    }
    this.#known.autonomy &&= autonomy;
    this.#known.usage = usage;
  }

  async #opened(): Promise<acp.SessionModeState> {
    // A broken config is told at the first message, where the person sees it.
    this.#commands = await this.#session.commands().catch(() => []);
    const { autonomy } = this.#session.standing;
    this.#known.autonomy = autonomy;
    return { currentModeId: autonomy, availableModes: MODES };
  }

  #bookmark(run: string | undefined): void {
    if (run !== this.#known.run) writeBookmark(this.#editor.sessionId, run);
    this.#known.run = run;
  }
}
