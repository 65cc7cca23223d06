import { featureName, listContracts, switchesOf } from '../compose.ts';
import { serverOf } from '../core/tool-names.ts';
import { TOOLS } from '../runtime/slots.ts';
import type { Tool } from '../runtime/tool.ts';
import type { TaskOptions } from '../settings/options.ts';
import { trustIn } from '../settings/trust.ts';
import { type Caller, notice } from './caller.ts';
import { configFor, shelfPlacesOf } from './prepare.ts';
import { withWorkbench } from './workbench.ts';

const FEATURE = 'tool-contracts';

export type Contracts = Awaited<ReturnType<typeof listContracts>>;

export interface ListedTool extends Pick<Tool, 'name' | 'description' | 'permission'> {
  /** A contract's file, `built-in:FEATURE`, `mcp:SERVER` or `plugin:NAME`. */
  readonly source: string;
}

export interface ToolListing {
  readonly tools: readonly ListedTool[];
  readonly problems: readonly { readonly path?: string; readonly message: string }[];
}

export async function findContracts(
  { trust = false, profile }: TaskOptions,
  caller: Caller,
): Promise<Contracts> {
  const places = await shelfPlacesOf(caller, trust);
  const { config } = await configFor(places, trust, caller);
  if (switchesOf(config, profile)[FEATURE]?.enabled === false)
    return { contracts: [], problems: [] };
  const isTrusted = async (): Promise<boolean> =>
    trust || trustIn(places.home, places.workspace).is === 'given';
  return listContracts(places, isTrusted);
}

/** All that a run here could call. It starts the servers whose tools are not known yet. */
export async function findTools(options: TaskOptions, caller: Caller): Promise<ToolListing> {
  const { contracts, problems } = await findContracts(
    options,
    quieted(caller, () => true),
  );
  const paths = new Map(contracts.map(({ name, path }) => [name, path]));
  const isListedBelow = (text: string): boolean => problems.some(({ message }) => message === text);

  return withWorkbench(options, quieted(caller, isListedBelow), async ({ run }) => {
    const failures = await run.discover();
    const sourceOf = (tool: Tool): string => {
      const owner = run.ports.kernel.ownerOf(TOOLS, tool);
      const server = serverOf(tool.name);
      if (owner === undefined) return server === undefined ? 'plugin:unknown' : `mcp:${server}`;
      if (owner.startsWith('plugin ')) return owner.replace(' ', ':');
      const path = featureName(owner) === FEATURE ? paths.get(tool.name) : undefined;
      return path ?? `built-in:${featureName(owner)}`;
    };
    const tools = [...run.tools()].map(([name, tool]) => {
      const { description, permission } = tool;
      return { name, description, permission, source: sourceOf(tool) };
    });
    return { tools, problems: [...problems, ...failures.map((message) => ({ message }))] };
  });
}

/** A caller that passes on only the notices that are news. */
export function quieted(caller: Caller, isKnown: (notice: string) => boolean): Caller {
  return {
    env: caller.env,
    cwd: caller.cwd,
    signal: caller.signal,
    onProgress(progress) {
      if (progress.type === 'notice' && !isKnown(progress.text)) notice(caller, progress.text);
    },
  };
}
