import { Markdown, type MarkdownTheme } from '@earendil-works/pi-tui';
import { harmless } from '../cli/output.ts';
import type { Block } from './screen.ts';
import { accent, bold, dim, IS_PLAIN, italic, struck, underline } from './style.ts';

const THEME: MarkdownTheme = {
  heading: bold,
  link: underline,
  linkUrl: dim,
  code: (text) => (IS_PLAIN ? `\`${text}\`` : accent(text)),
  codeBlock: accent,
  codeBlockBorder: dim,
  // Code is copied from the screen as it is.
  codeBlockIndent: '',
  quote: italic,
  quoteBorder: dim,
  hr: dim,
  listBullet: dim,
  bold,
  italic,
  strikethrough: struck,
  underline,
};

export function markdown(text: string): Block {
  return (width) => {
    const lines = new Markdown(harmless(text), 0, 0, THEME).render(width);
    const hasText = (line: string): boolean => line.trim() !== '';
    return lines.slice(lines.findIndex(hasText), lines.findLastIndex(hasText) + 1);
  };
}

/**
 * Cuts Markdown before each paragraph that follows a blank line outside fenced code. More text can
 * change only the last part, so the others can be printed while a reply still streams.
 */
export function partsOf(text: string): string[] {
  const parts: string[] = [];
  let part = '';
  let fence: string | undefined;
  let isAfterBlank = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (isAfterBlank && !fence && /^\S/.test(line) && part.trim() !== '') {
      parts.push(part);
      part = '';
    }
    part += line;
    isAfterBlank = line.trim() === '';
    const [, mark, rest = ''] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (!fence && !rest.includes('`')) fence = mark;
    else if (fence && mark?.startsWith(fence) && rest.trim() === '') fence = undefined;
  }
  return [...parts, part];
}
