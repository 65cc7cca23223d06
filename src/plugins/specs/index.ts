import type { Evidence, MutationEvidence, Plugin, ScenariosEvidence } from '../../api.ts';

/** The configured commands, for evidence that names none. */
interface Runners {
  readonly scenarios?: string;
  readonly mutation?: string;
}

const scenarios = () => import('./scenarios.ts');
const mutation = () => import('./mutation.ts');

/** The evidence that rests on a test tool's report. See docs/contracts.md. */
export const specs =
  (runners: Runners): Plugin =>
  (host) => {
    host.evidence<ScenariosEvidence>({
      kind: 'scenarios',
      costly: true,
      describe: async (one, cwd) => (await scenarios()).describeScenarios(runBy(runners, one), cwd),
      check: async (one, run) => (await scenarios()).checkScenarios(runBy(runners, one), run),
    });

    host.evidence<MutationEvidence>({
      kind: 'mutation',
      costly: true,
      describe: async (one, cwd) => (await mutation()).describeMutation(runBy(runners, one), cwd),
      check: async (one, run) => (await mutation()).checkMutation(runBy(runners, one), run),
    });

    host.audit(async (run) => {
      if (!run.contract.evidence.some(({ kind }) => kind === 'mutation')) return undefined;
      return (await import('./equivalents.ts')).auditEquivalents(run);
    });
  };

/** Throws `InputError` where the evidence needs a tool that the project lacks. */
export async function requireRunner(one: Evidence, runners: Runners, cwd: string): Promise<void> {
  if (one.kind === 'scenarios') (await scenarios()).describeScenarios(runBy(runners, one), cwd);
  if (one.kind === 'mutation') (await mutation()).describeMutation(runBy(runners, one), cwd);
}

function runBy<One extends ScenariosEvidence | MutationEvidence>(runners: Runners, one: One): One {
  return { ...one, command: one.command ?? runners[one.kind] };
}
