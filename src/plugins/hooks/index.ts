import type { Layout, Plugin, Shell } from '../../api.ts';
import { orNothing } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { type Shelf, shelvesOf } from '../../machinery/shelves.ts';

export interface Options {
  readonly run: string;
  readonly layout: Layout;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly isTrusted: () => Promise<boolean>;
  /** Its commands have all of the user's rights and variables. */
  readonly openShell: () => Shell;
  readonly mask: (text: string) => string;
  readonly notice: (text: string) => void;
}

/** Runs the command hooks that users wrote for Claude Code. */
export const hooks =
  (options: Options): Plugin =>
  async (host) => {
    const sources = shelvesOf(options.layout, 'hooks').filter(mayHoldHooks);
    if (sources.length === 0) return;
    await (await import('./events.ts')).attachHooks(sources, options, host);
  };

/** Most settings have none, and then nothing more is loaded. */
function mayHoldHooks({ path }: Shelf): boolean {
  return /hooks"/i.test(orNothing(() => readUserText(path)) ?? '');
}
