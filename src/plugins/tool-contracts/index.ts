import { count, type Plugin } from '../../api.ts';
import { type ShelfPlaces, shelvesOf } from '../../machinery/shelves.ts';
import type { Catalog } from './catalog.ts';
import type { Environment } from './contract.ts';
import type { IsAsTrusted } from './scripts.ts';

export type { Example, ShelvedContract } from './contract.ts';

export interface ContractsOptions {
  readonly layout: ShelfPlaces;
  readonly env: Environment;
  readonly isTrusted: () => Promise<boolean>;
  readonly isAsTrusted: IsAsTrusted;
  /** Keeps these variables from the model and its commands. */
  readonly hide: (variables: readonly string[]) => void;
  readonly notice: (text: string) => void;
}

const MOST_NOTICES = 5;

/** Tools from YAML files. Where there are none, nothing else loads. See docs/tool-contracts.md. */
export const toolContracts =
  ({ layout, env, isTrusted, isAsTrusted, hide, notice }: ContractsOptions): Plugin =>
  async (host) => {
    const { contracts, problems } = await listContracts(layout, isTrusted);
    for (const { message } of problems.slice(0, MOST_NOTICES)) notice(message);
    if (problems.length > MOST_NOTICES)
      notice(`\`waymark tools\` shows all ${count(problems.length, 'problem')} with contracts.`);
    if (contracts.length === 0) return;
    hide(contracts.flatMap(({ credentials }) => credentials));
    (await import('./register.ts')).register(host, contracts, env, isAsTrusted);
  };

/** The scripts in the workspace that its contracts start, and that a run could edit. */
export async function listScripts(places: ShelfPlaces): Promise<string[]> {
  const { contracts } = await listContracts(places, async () => true);
  const { openScripts } = await import('./scripts.ts');
  return [...new Set(contracts.flatMap((one) => openScripts(one, places.cwd, places.workspace)))];
}

export async function listContracts(
  places: ShelfPlaces,
  isTrusted: () => Promise<boolean>,
): Promise<Catalog> {
  const shelves = shelvesOf(places, 'tool');
  if (shelves.length === 0) return { contracts: [], problems: [] };
  const { readCatalog } = await import('./catalog.ts');
  return readCatalog(
    shelves,
    places.home,
    shelves.every(({ isOwn }) => isOwn) || (await isTrusted()),
  );
}
