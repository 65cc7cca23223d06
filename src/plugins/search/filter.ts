import picomatch from 'picomatch';
import { messageOf, ToolError } from '../../api.ts';

/** As in .gitignore, a pattern without a slash matches at any depth. A leading `!` turns it round. */
export function globFilter(pattern: string): (path: string) => boolean {
  if (/^![^(]/.test(pattern)) {
    const matches = globFilter(pattern.slice(1));
    return (path) => !matches(path);
  }
  try {
    const anchored = pattern === '' || pattern.includes('/') ? pattern : `**/${pattern}`;
    const matches = picomatch(anchored, { dot: true, posix: true });
    return (path) => matches(path);
  } catch (error) {
    throw new ToolError('invalid_pattern', messageOf(error), {
      suggestion: 'Use a glob such as *.md or src/**/*.ts.',
    });
  }
}
