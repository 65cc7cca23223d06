import { join } from 'node:path';
import { type CallContext, ToolError, type ToolOutput } from '../../api.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';
import { checkSearchable, PARTIAL_NOTE, ripgrep, statsOf } from '../../machinery/ripgrep.ts';
import { globFilter } from './filter.ts';
import { fitting, quoted, uncut } from './listing.ts';
import { type GlobInput, scopeOf } from './scope.ts';

const SHOWN_FILES = 200;
const NOTHING = 'No files match. Ignored folders are searched only when path names them.';

export async function glob(input: GlobInput, context: CallContext): Promise<ToolOutput> {
  const { cwd, signal } = context;
  const start = input.path ?? '.';
  if (checkSearchable(resolvePath(cwd, start), start).isFile()) {
    throw new ToolError('not_a_folder', `${start} is a file.`, {
      suggestion: 'Give a folder, or leave path out.',
      where: start,
    });
  }
  const { folder, pattern } = scopeOf(input, cwd);
  // A glob that is given to ripgrep overrides .gitignore, so names are matched here.
  const matches = globFilter(pattern);
  if (!statsOf(folder)?.isDirectory()) return context.uncut ? '' : NOTHING;

  const { bytes, partial } = await ripgrep(['--files'], folder, signal);
  const paths = bytes
    .toString()
    .split('\0')
    .filter((path) => path !== '' && matches(path) && context.mayRead(join(folder, path)))
    .sort();

  const nameOf = (path: string): string => quoted(displayPath(cwd, join(folder, path)));
  if (context.uncut) return uncut(paths.map(nameOf), partial);
  const lines = fitting(paths.slice(0, SHOWN_FILES).map(nameOf), SHOWN_FILES);
  if (paths.length === 0) lines.push(NOTHING);
  else if (lines.length < paths.length) {
    lines.push(`[${lines.length} of ${paths.length} files shown. Narrow the pattern or path.]`);
  }
  if (partial) lines.push(PARTIAL_NOTE);
  return lines.join('\n');
}
