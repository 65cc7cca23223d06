import { allow, ask, type Host, type JsonObject, type RunContext, type Touch } from '../../api.ts';
import type { Environment, ShelvedContract } from './contract.ts';
import { urlOf } from './request.ts';
import { withDefaults } from './template.ts';

export function register(
  host: Host,
  contracts: readonly ShelvedContract[],
  env: Environment,
): void {
  for (const contract of contracts) {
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

  const confirmed = new Set(contracts.filter((one) => one.confirmation).map(({ name }) => name));
  if (confirmed.size === 0) return;
  host.guard(({ tool }) =>
    confirmed.has(tool) ? ask(`The contract of ${tool} has each call confirmed.`) : allow(),
  );
}

/** Never with a credential: the journal would mask it, and an approval would then match no call. */
function touchOf({ origin, pathname }: URL, run: RunContext): Touch {
  const address = origin + pathname;
  return { kind: 'send', target: run.mask(address) === address ? address : `${origin}/` };
}
