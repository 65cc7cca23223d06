import { allow, ask, type Host, type JsonObject, type RunContext, type Touch } from '../../api.ts';
import type { Environment, ShelvedContract } from './contract.ts';
import { urlOf } from './request.ts';
import { type IsAsTrusted, ruleOnScripts } from './scripts.ts';
import { withDefaults } from './template.ts';

/** When each contract's file was first read. It outlives a run, so that it binds the next one too. */
const firstRead = new Map<string, number>();

export function register(
  host: Host,
  contracts: readonly ShelvedContract[],
  env: Environment,
  isAsTrusted: IsAsTrusted,
): void {
  for (const contract of contracts) {
    if (!firstRead.has(contract.path)) firstRead.set(contract.path, Date.now());
    const { name, description, input: schema, permission, http } = contract;
    host.tool<JsonObject>({
      name,
      description,
      input: schema,
      permission,
      listed: 'if-room',
      touches:
        http && ((input, run) => [touchOf(urlOf(http, withDefaults(input, schema), env), run)]),
      run: async (input, run) =>
        (await import('./perform.ts')).perform(contract, withDefaults(input, schema), env, run),
    });
  }

  const byName = new Map(contracts.map((contract) => [contract.name, contract]));
  host.guard(({ tool }) =>
    byName.get(tool)?.confirmation
      ? ask(`The contract of ${tool} has each call confirmed.`)
      : allow(),
  );
  host.guard(({ tool }, run) => {
    const contract = byName.get(tool);
    if (!contract) return allow();
    return ruleOnScripts(contract, firstRead.get(contract.path) ?? 0, isAsTrusted, run);
  });
}

/** Never with a credential: the journal would mask it, and an approval would then match no call. */
function touchOf({ origin, pathname }: URL, run: RunContext): Touch {
  const address = origin + pathname;
  return { kind: 'send', target: run.mask(address) === address ? address : `${origin}/` };
}
