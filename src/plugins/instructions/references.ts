/** Finds the files that a text names: `@path`, links and plain paths. */

import { unescape } from 'node:querystring';

export interface Mention {
  readonly name: string;
  /** False: it looks like a path, but nothing is there. */
  readonly exists: boolean;
}

/** Each costs a few looks at the disk. */
const MOST_REFERENCES = 200;

/** Not after what an e-mail address or a URL would have there. Chinese needs no space. */
const MENTION =
  /(?<![\w.+%/\\@-])@(?=["“「]([^"”」\n]{1,300})["”」]|'([^'\n]{1,300})'|((?:\\ |\S){1,300}))/g;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const PUNCTUATION = /^[._]*(?:$|[^\p{L}\p{M}\p{N}._/\\-])/u;
const EXTENSION = /\.[a-z]\w{0,7}$/i;
const PATH_START = /^[\p{L}\p{M}\p{N}_./\\~-]*?\.[a-z][a-z\d]*(?![\w/-]|\.\w)|^[\w./\\~-]+/iu;
/** Without a folder, only these tell a file from `@john.doe` and `@app.route`. */
const FAMILIAR =
  /\.(mdx?|txt|log|csv|tsv|json|ya?ml|toml|xml|html|css|pdf|docx?|xlsx?|png|jpe?g|gif|webp|[cm]?[jt]sx?|py|go|rs|java|rb|php|[ch]|cpp|sh|sql)$/i;

const LINK =
  /\]\(\s*(?:<([^>\n]{1,300})>|([^\s)]{1,300}))|^ {0,3}\[[^\]\n]+\]: +(\S+)|`([^`\n]+)`/gm;
const PLAIN_PATH = /[\p{L}\p{M}\p{N}_./-]{1,300}/gu;
const DOCUMENT = /\.(mdx?|markdown|txt|rst|adoc|pdf|docx)(?![a-z\d])/gi;

/** Where a name runs into punctuation or Chinese text, the longest one that `exists` is meant. */
export function mentionsIn(text: string, exists: (name: string) => boolean): Mention[] {
  const prose = withoutFences(text).replace(
    /(?<!`)(`+)(?!`)(?:[^\n]|\n(?!\n)){1,1000}?(?<!`)\1(?!`)/g,
    ' ',
  );
  const mentions = prose
    .matchAll(MENTION)
    .take(MOST_REFERENCES)
    .flatMap(([, double, single, bare = '']): Mention[] => {
      const quoted = double ?? single;
      if (quoted) return [{ name: quoted, exists: exists(quoted) }];
      const word = bare.replaceAll('\\ ', ' ');
      const name = readingsOf(word).find(exists);
      if (name) return [{ name, exists: true }];
      const [path = ''] = PATH_START.exec(word) ?? [];
      return looksLikePath(path, exists) ? [{ name: path, exists: false }] : [];
    });
  return [...new Map(mentions.map((mention) => [mention.name, mention])).values()];
}

/** What may be a document's path, in order. Most of it won't exist. */
export function pointersIn(text: string): string[] {
  const prose = withoutFences(text);
  const linked = prose.matchAll(LINK).flatMap(([, angled, bare, defined, code = '']) => {
    const target = angled ?? bare ?? defined;
    return target ? [unescape(target.replace(/[#?].*/, ''))] : documentsIn(code);
  });
  const plain = (prose.match(PLAIN_PATH) ?? []).flatMap(documentsIn);
  return [...new Set([...linked, ...plain])].slice(0, MOST_REFERENCES);
}

/** The first heading near the top, or else the first line after any front matter. */
export function titleOf(text: string): string {
  const body = text.replace(/^---\n.*?\n---\n/s, '').trimStart();
  const top = withoutFences(body).trim().split('\n', 10);
  const line = top.find((line) => /^#+ /.test(line)) ?? top[0] ?? '';
  return line.replace(/^#+ /, '').trim();
}

/** "详见docs/a.md。" has no space before its path, so it is also read from its first Latin letter. */
function documentsIn(word: string): string[] {
  return [...word.matchAll(DOCUMENT)].flatMap(({ 0: extension, index }) => {
    const path = word.slice(0, index + extension.length);
    return [path, path.replace(/^[^\w./]+(?=\w)/, '')];
  });
}

/** The starts of a word at which a name could end, longest first. */
function readingsOf(word: string): string[] {
  const readings: string[] = [];
  for (let end = word.length; end > 0; end--) {
    const [name, rest] = [word.slice(0, end), word.slice(end)];
    // In "docs/报告.md" the Chinese goes on with the path; in "a.md和b.md" it doesn't.
    const goesOn = /^[\p{L}\p{N}_-]+(\/|\.[a-z])/iu.test(rest) && !EXTENSION.test(name);
    const ends = PUNCTUATION.test(rest) || (UNSPACED.test(rest) && !goesOn);
    if (ends && /[\p{L}\p{N}]/u.test(name)) readings.push(name);
  }
  return readings;
}

/** `@scope/package` doesn't, unless there is a folder named `scope`. */
function looksLikePath(path: string, exists: (name: string) => boolean): boolean {
  const [first = '', second] = path.split('/');
  if (!second) return FAMILIAR.test(path);
  return EXTENSION.test(path) || /^[.~]*$/.test(first) || exists(first);
}

/** Leaves out fenced code and comments. A fence that is never closed runs to the end. */
function withoutFences(text: string): string {
  let open = '';
  const lines = text.split('\n').filter((line) => {
    const [, fence = '', rest = ''] = /^[\s>*-]*(`{3,}(?=[^`]*$)|~{3,})(.*)/.exec(line) ?? [];
    const isProse = !open && !fence;
    if (!open) open = fence;
    else if (fence.startsWith(open) && rest.trim() === '') open = '';
    return isProse;
  });
  return lines.join('\n').replace(/<!--.{0,2000}?-->/gs, ' ');
}
