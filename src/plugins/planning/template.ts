/** Tells what a plan leaves open, and whether it fills a template. */

const OPEN_POINT = /[[【]\s*(?:OPEN|NEEDS CLARIFICATION|待定|待确认)\s*(?:[:：]|[\]】](?![([]))/i;

const PLACEHOLDERS = [
  /\{\{[^{}\n]+\}\}|\$?\{[\p{L}_][\p{L}\d _-]*\}/u,
  // Not a link, a footnote, an alert or a check box.
  /(?<!\])\[(?![!^]|[ xX]\])[^[\]\n]{2,}\](?![([:])|【[^【】\n]+】/u,
  /<(?!\/|https?:|(?:a|img) |(?:br|hr|b|i|p|details|summary|su[bp]|kbd) ?\/?>)\p{L}[^<>\n]*>/u,
  /\b(?:TODO|TBD|FIXME)\b|待填写?|待补充|(?=_)(?<=\S *)_{3,}/u,
];
const PLACEHOLDER = new RegExp(PLACEHOLDERS.map(({ source }) => source).join('|'), 'gu');

const NOT_PROSE = /^ *(`{3,}|~{3,})[^]*?^ *\1|<!--[^]*?-->/gm;
const HEADING = /^ {0,3}(#{1,6}) +(.*\S)/;

interface Section {
  readonly title: string;
  readonly isEmpty: boolean;
}

export function openPointsIn(text: string): string[] {
  return text.split('\n').flatMap((line) => (OPEN_POINT.test(line) ? line.trim() : []));
}

/** What keeps `plan` from being `template`, filled in. */
export function gapsIn(plan: string, template: string): string[] {
  const sections = sectionsOf(plan);
  const headings = sectionsOf(template).flatMap(({ title }) => {
    const section = sections.find((one) => fills(one.title, title));
    if (!section) return `lacks the template's heading "${title}".`;
    sections.splice(sections.indexOf(section), 1);
    return section.isEmpty ? `has nothing under "${section.title}".` : [];
  });
  const wanted = new Set(linesOf(template).flatMap(placeholdersIn));
  const unmarked = linesOf(plan).filter((line) => !OPEN_POINT.test(line));
  const left = new Set(unmarked.flatMap(placeholdersIn)).intersection(wanted);
  const advice = 'Fill it in, or write [OPEN: the question] in its place.';
  return [...headings, ...[...left].map((one) => `still has the placeholder ${one}. ${advice}`)];
}

/** A block of code stands as one line, and a comment as none. */
function linesOf(markdown: string): string[] {
  return markdown
    .replace(NOT_PROSE, (_all, fence?: string) => (fence ? '(code)' : ''))
    .replace(/^(\S.*)\n=+ *$/gm, '# $1')
    .split('\n')
    .filter((line) => line.trim() !== '');
}

function placeholdersIn(line: string): string[] {
  return line.replace(/`[^`]*`/g, '``').match(PLACEHOLDER) ?? [];
}

function sectionsOf(markdown: string): Section[] {
  const lines = linesOf(markdown);
  return lines.flatMap((line, index) => {
    const [, level = '', title] = HEADING.exec(line) ?? [];
    if (title === undefined) return [];
    const nextLevel = HEADING.exec(lines[index + 1] ?? '# end')?.[1];
    return { title, isEmpty: nextLevel !== undefined && nextLevel.length <= level.length };
  });
}

/** A placeholder in a heading stands for any words. */
function fills(title: string, wanted: string): boolean {
  const plain = (text: string): string => text.replace(/[\s*_#]/g, '').toLowerCase();
  const parts = wanted.split(PLACEHOLDER).map((part) => RegExp.escape(plain(part)));
  return new RegExp(`^${parts.join('.*')}$`).test(plain(title));
}
