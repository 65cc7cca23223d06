import type { Result } from '../core/result.ts';
import type { Caller } from './caller.ts';
import { type ResumeOptions, resumeRun } from './resume.ts';

/** Resumes a run. Where that leaves a plan approved, it goes on to the plan's work. */
export async function goOn(name: string, options: ResumeOptions, caller: Caller): Promise<Result> {
  const result = await resumeRun(name, options, caller);
  if (result.plan === undefined || result.status !== 'answered' || options.stay) return result;
  const { model, baseUrl, autonomy, maxSteps, maxTime, maxCost } = options;
  const forWork = { model, baseUrl, autonomy, maxSteps, maxTime, maxCost };
  return (await import('./plan.ts')).startWork(result, forWork, caller);
}
