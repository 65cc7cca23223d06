/** Runs one hook, and reads what it has to say. */

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, type Json, type JsonObject, type Layout, type Shell } from '../../api.ts';
import { clip } from '../../machinery/clip.ts';
import { orNothing } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import type { Hook } from './roster.ts';

const BLOCKING_EXIT = 2;

/** Characters of one text that reach the model or the user. */
const LONGEST_TEXT = 10_000;

/** The shell gives no input and joins the two streams, so all three go through files. */
const REDIRECTION = 'exec <"$WAYMARK_HOOK/in" >"$WAYMARK_HOOK/out" 2>"$WAYMARK_HOOK/err"';

/** Events whose plain output is meant for the model. */
const SPEAKING = ['SessionStart', 'UserPromptSubmit'];

export interface Said {
  /** Each of these is a reason. */
  readonly block?: string;
  readonly ask?: string;
  readonly stop?: string;
  readonly input?: Json;
  /** For the model. */
  readonly context?: string;
  /** For the user. */
  readonly message?: string;
}

interface Setting {
  readonly shell: Shell;
  readonly layout: Layout;
  readonly signal: AbortSignal;
  readonly mask: (text: string) => string;
  /** The hook finds it in a file, for as long as it runs. */
  readonly transcript?: string;
}

export async function execute(hook: Hook, input: JsonObject, setting: Setting): Promise<Said> {
  const { shell, layout, signal, mask, transcript } = setting;
  mkdirSync(layout.outputs, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(layout.outputs, 'hook-'));
  const printed = (stream: string): string | undefined =>
    orNothing(() => readUserText(join(folder, stream)).trim());
  const fit = (text: string): string => clip(mask(text), LONGEST_TEXT);
  const failed = (how: string): Said => ({ message: fit(`${nameOf(hook)} ${how}`.trim()) });
  try {
    const paths = transcript === undefined ? {} : putTranscript(transcript, folder, hook);
    writeFileSync(join(folder, 'in'), `${JSON.stringify({ ...input, ...paths })}\n`);
    const { exitCode, timedOut, output } = await shell.run({
      script: `${REDIRECTION}\n${hook.command}`,
      cwd: layout.cwd,
      env: { ...hook.variables, WAYMARK_HOOK: folder },
      timeout: hook.seconds * 1000,
      signal,
    });
    if (timedOut) return failed(`was ended after ${hook.seconds} s, and blocked nothing.`);
    if (hook.isAsync) return {};
    const complaint = printed('err') ?? output;
    if (exitCode === BLOCKING_EXIT) return { block: fit(complaint) || unexplained(hook) };
    if (exitCode !== 0)
      return failed(`exited with ${exitCode}, which blocks nothing. ${complaint}`);

    const text = printed('out');
    if (text === undefined) return failed('printed no text, or over 16 MB. It was not read.');
    const answer: unknown = orNothing(() => JSON.parse(text));
    if (isObject(answer)) return saidIn(answer, hook, fit);
    if (SPEAKING.includes(hook.event)) return { context: fit(text) || undefined };
    return text.startsWith('{') ? failed('printed JSON that is not valid. It was not read.') : {};
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Returns the fields that name the file. */
function putTranscript(transcript: string, folder: string, { event }: Hook): JsonObject {
  const path = join(folder, 'transcript.jsonl');
  writeFileSync(path, transcript);
  return {
    transcript_path: path,
    ...(event === 'SubagentStop' && { agent_transcript_path: path }),
  };
}

export function nameOf({ event, command }: Hook): string {
  return `The ${event} hook \`${command.length > 80 ? `${command.slice(0, 80)}…` : command}\``;
}

function unexplained(hook: Hook): string {
  return `${nameOf(hook)} gave no reason.`;
}

/** `allow` is no more than the lack of an objection: the guards have the last word. */
function saidIn(answer: JsonObject, hook: Hook, fit: (text: string) => string): Said {
  const specific = isObject(answer.hookSpecificOutput) ? answer.hookSpecificOutput : {};
  const textOf = (value: Json | undefined): string | undefined =>
    typeof value === 'string' && value.trim() !== '' ? fit(value) : undefined;
  const decision = specific.permissionDecision ?? answer.decision;
  const reason = textOf(specific.permissionDecisionReason ?? answer.reason) ?? unexplained(hook);
  return {
    block: decision === 'deny' || decision === 'block' ? reason : undefined,
    ask: decision === 'ask' || decision === 'defer' ? reason : undefined,
    stop: answer.continue === false ? (textOf(answer.stopReason) ?? unexplained(hook)) : undefined,
    input: specific.updatedInput ?? undefined,
    context: textOf(specific.additionalContext),
    message: textOf(answer.systemMessage),
  };
}
