import type { MutationEvidence, Plugin, ScenariosEvidence } from '../../api.ts';

/** The configured commands, for evidence that names none. */
interface Runners {
  readonly scenarios?: string;
  readonly mutation?: string;
}

/** The evidence that rests on a test tool's report. See docs/contracts.md. */
export const specs =
  (runners: Runners): Plugin =>
  (host) => {
    const scenarios = () => import('./scenarios.ts');
    const mutation = () => import('./mutation.ts');
    const configured = <One extends ScenariosEvidence | MutationEvidence>(one: One): One => ({
      ...one,
      command: one.command ?? runners[one.kind],
    });

    host.evidence<ScenariosEvidence>({
      kind: 'scenarios',
      costly: true,
      describe: async (one, cwd) => (await scenarios()).describeScenarios(configured(one), cwd),
      check: async (one, run) => (await scenarios()).checkScenarios(configured(one), run),
    });

    host.evidence<MutationEvidence>({
      kind: 'mutation',
      costly: true,
      describe: async (one, cwd) => (await mutation()).describeMutation(configured(one), cwd),
      check: async (one, run) => (await mutation()).checkMutation(configured(one), run),
    });

    host.audit(async (run) => {
      if (!run.contract.evidence.some(({ kind }) => kind === 'mutation')) return undefined;
      return (await import('./equivalents.ts')).auditEquivalents(run);
    });
  };
