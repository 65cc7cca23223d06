/** `run_task`: a verdict for another harness. */

import type { CallToolResult } from '@modelcontextprotocol/server';
import { ToolError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { formatDuration, LONGEST_TIMER } from '../../core/limits.ts';
import type { Result } from '../../core/result.ts';
import type { Caller } from '../../operations/caller.ts';
import { startRun } from '../../operations/start.ts';
import { type BenchOptions, type Workbench, withWorkbench } from '../../operations/workbench.ts';
import type { Tool } from '../../runtime/tool.ts';
import { describeDetails, describeEnding, describeStatus } from '../cli/verdict.ts';

interface Input {
  readonly task?: string;
  readonly checks?: readonly string[];
  readonly constraints?: readonly string[];
  readonly protect?: readonly string[];
}

const texts = (description: string): JsonObject => ({
  type: 'array',
  items: { type: 'string', pattern: '\\S' },
  description,
});

/** It has no argument that widens a right: those are the flags of whoever starts the server. */
export const TASK_TOOL: Tool = {
  name: 'run_task',
  description:
    'Have Waymark do a task in its workspace and run the checks itself. Only the status "verified" means that they held. ' +
    'Without a task, it only runs the checks on the files as they are, with no model: use that to verify your own work.',
  input: {
    type: 'object',
    properties: {
      task: { type: 'string', description: 'The result that is wanted' },
      checks: texts('Commands that must exit 0'),
      constraints: texts('Rules that the work must keep'),
      protect: texts('Globs of files that may not change'),
    },
    additionalProperties: false,
  },
  permission: 'write',
  // The guards rule on it, and `runTask` does the work, in a run of its own.
  run: () => Promise.reject(new Error('run_task is for MCP clients only.')),
};

const NO_EARLIER_STATE =
  'Only these checks ran, on the files as they are. With no earlier state to compare with, a test that was weakened, skipped or deleted is not noticed.';
const NO_WORK = 'The constraints were not checked: they bind only the work of a task.';

const plain = (_colour: string, text: string): string => text;

export async function runTask(
  input: JsonObject,
  options: BenchOptions,
  caller: Caller,
): Promise<CallToolResult> {
  const given = input as Input;
  await withWorkbench(options, caller, async (bench) => {
    await bench.permit(TASK_TOOL.name, input);
    // A user's check runs unasked. A client's is a command like any of a model's.
    for (const command of given.checks ?? []) await bench.permit('bash', { command });
  });
  const checks = [...(options.checks ?? []), ...(given.checks ?? [])];
  const constraints = [...(options.constraints ?? []), ...(given.constraints ?? [])];
  const protect = [...(options.protect ?? []), ...(given.protect ?? [])];
  const whole = { ...options, checks, constraints, protect };
  if (given.task?.trim()) return resultOf(await startRun({ ...whole, task: given.task }, caller));
  if (checks.length > 0) return verify(whole, caller);
  throw new ToolError('invalid_arguments', 'There is neither a task nor a check.', {
    suggestion: 'Give "task", "checks" or both.',
  });
}

async function verify(options: BenchOptions, caller: Caller): Promise<CallToolResult> {
  const verdict = await withWorkbench(options, caller, verifyInTime);
  const status = verdict.held ? 'verified' : 'stopped';
  // The file of a long output has gone with the workbench.
  const evidence = verdict.evidence.map((one) => ({ ...one, log: undefined }));
  const caveats = options.constraints?.length ? [NO_EARLIER_STATE, NO_WORK] : [NO_EARLIER_STATE];
  const found = { status, reason: verdict.reason, evidence, caveats } as const;
  const lines = [describeStatus(found, plain), ...describeDetails({ ...found, files: [] }, plain)];
  return { content: [{ type: 'text', text: lines.join('\n') }], structuredContent: found };
}

async function verifyInTime(bench: Workbench): ReturnType<Workbench['verify']> {
  const { run } = bench;
  const { time } = run.contract.stop;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.min(time, LONGEST_TIMER));
  run.signal = AbortSignal.any([run.signal, deadline.signal]);
  try {
    const verdict = await bench.verify();
    if (!deadline.signal.aborted) return verdict;
  } catch (error) {
    if (!deadline.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  const reason = `The checks did not end within the time limit of ${formatDuration(time)}.`;
  return { held: false, reason, evidence: [] };
}

function resultOf(result: Result): CallToolResult {
  const lines = [describeEnding(result, plain)];
  if (result.waiting)
    lines.push('Only a person may answer. Show them this, to run in their own terminal.');
  return {
    content: [{ type: 'text', text: lines.join('\n') }],
    structuredContent: { ...result },
    isError: result.status === 'failed',
  };
}
