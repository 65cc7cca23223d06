/** Takes a child's final answer apart. */

export type Part = 'conclusions' | 'evidence' | 'deadEnds' | 'questions' | 'next' | 'unverified';

const PARTS: readonly (readonly [Part, RegExp])[] = [
  ['conclusions', /^(conclusions?|结论)$/i],
  ['evidence', /^((materials and )?evidence|materials|证据)$/i],
  ['deadEnds', /^(dead[ -]ends?|死胡同)$/i],
  ['questions', /^(open questions?|未决问题)$/i],
  ['next', /^(next steps?|下一步)$/i],
  ['unverified', /^((left )?unverified|未验证)$/i],
];

/** `## Name`, `**Name**` or `Name:`, and what follows a colon on the same line. */
const HEADING = /^(?:#{1,6} )?\**([^*:：#]{2,24})\**(?:[:：]\**(.*))?$/;

/** What stands under no known heading is a conclusion. No words are lost. */
export function partsOf(answer: string): Partial<Record<Part, string>> {
  const parts: Partial<Record<Part, string>> = {};
  let current: Part = 'conclusions';
  let isCode = false;
  for (const line of answer.split(/\r\n|[\n\r\u2028\u2029]/)) {
    if (/^\s*(```|~~~)/.test(line)) isCode = !isCode;
    const [, name = '', rest = ''] = (!isCode && HEADING.exec(line.trimEnd())) || [];
    const part = PARTS.find(([, names]) => names.test(name.trim()))?.[0];
    current = part ?? current;
    parts[current] = `${parts[current] ?? ''}\n${part ? rest.trim() : line}`;
  }
  return parts;
}

const WORD = /[\p{L}\p{N}_@~.+/:[\]-]+/gu;
const PATH = /^([^:]*[^:/.]\.[a-z][a-z\d]{0,7})(:\d[\d:-]*)?$/i;
/** Without a folder or a line, only these tell a file from `user.name` or `Node.js`. */
const PLAIN_FILE = /\.(md|txt|json|ya?ml|toml|csv|tsx?|py|rs|go|java|rb|sh)$/;

/** The words that are meant as paths of files. */
export function citedIn(answer: string): string[] {
  const words = answer.replace(/\w{2,8}:\/\/\S+|\S*\*\.\w+/g, ' ').match(WORD) ?? [];
  const paths = words.flatMap((word) => {
    if (word.length > 300) return [];
    const [, path, line] = PATH.exec(word.replace(/^\[|[.:\]]+$/g, '')) ?? [];
    return path && (line || path.includes('/') || PLAIN_FILE.test(path)) ? [path] : [];
  });
  return [...new Set(paths)];
}
