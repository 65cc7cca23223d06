/** The one full-text index: SQLite's FTS5, with real words in languages that write no spaces. */

import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

export interface Passage {
  /** Its words count for more than those of the text. */
  readonly title: string;
  readonly text: string;
}

/** What is indexed and dropped as a whole: a skill, a tool, a file. */
export interface Source {
  readonly id: string;
  /** Differs whenever the passages do. They are asked for only then. */
  readonly stamp: string;
  passages(): readonly Passage[];
}

export interface Hit extends Passage {
  readonly source: string;
  /** BM25. Higher is better. */
  readonly score: number;
}

/** Part of the file's name, so that two versions of Waymark never share one. */
const FORMAT = 1;

const TABLES = `
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS sources (id TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, source TEXT, title TEXT, text TEXT);
  CREATE INDEX IF NOT EXISTS passages_by_source ON passages (source);
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    title, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61'
  );`;

const BEST = `
  SELECT source, title, text, score FROM (
    SELECT rowid AS id, -bm25(words, 3, 1) AS score FROM words WHERE words MATCH ?
    ORDER BY score DESC LIMIT ?
  ) JOIN passages USING (id) ORDER BY score DESC, source`;

const SQLITE_BUSY = 5;

const MOST_TERMS = 128;
const LONGEST_QUERY = 4000;

/** Thai, Lao, Burmese, Khmer, kana and Han. As ranges, since Unicode's classes are slow to load. */
const UNSPACED =
  /(?:[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]|[\ud840-\ud8bf].)+/g;

/** Spaces, and the punctuation of ASCII and Chinese. FTS5 takes apart whatever is left. */
const BETWEEN_WORDS = /[\s\0-/:-@[-`{-\x7f\u2000-\u206f\u3000-\u3002\u3008-\u3011]+/;

/** These say nothing of the subject, and would make nearly every passage a match. */
const STOP_WORDS = new Set(
  `a an and are as at be by can did do does for from how i in is it me my of on or please that the
   this to was we what when where which who why with you
   的 了 是 在 和 我 你 请 吗 呢 把 帮 这 那 一个 一下 什么 怎么`.split(/\s+/),
);

type Splitter = (stretch: string) => string[];

let segmenter: Intl.Segmenter | undefined;

export class SearchIndex {
  readonly #database: DatabaseSync;

  private constructor(path: string) {
    this.#database = new DatabaseSync(path, { timeout: 2000 });
  }

  /**
   * An index of just these sources. With `stem`, it is kept in a file of that name, and only what
   * changed is indexed again. Where the file is damaged or busy, memory serves this once.
   */
  static of(sources: readonly Source[], stem?: string): SearchIndex {
    if (stem === undefined) return new SearchIndex(':memory:').#holding(sources);
    const path = `${stem}.${FORMAT}.sqlite`;
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      return new SearchIndex(path).#holding(sources);
    } catch (error) {
      if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) discard(path);
      return SearchIndex.of(sources);
    }
  }

  /**
   * The passages with any of the query's words, best first. A query is never search syntax.
   * `hasty` spares the 20 ms that a segmenter takes to load, and ranks Chinese a little worse.
   */
  search(query: string, limit: number, how?: 'hasty'): Hit[] {
    const terms = termsOf(query, how ? candidatesIn : wordsIn).map((term) => `"${term}"`);
    if (terms.length === 0) return [];
    return this.#database.prepare(BEST).all(terms.join(' OR '), limit) as unknown as Hit[];
  }

  close(): void {
    this.#database.close();
  }

  #holding(sources: readonly Source[]): this {
    try {
      this.#database.exec(`${TABLES} BEGIN`);
      const rows = this.#database.prepare('SELECT id, stamp FROM sources').all();
      const stale = new Map(rows.map(({ id, stamp }) => [String(id), stamp]));
      const changed = sources.filter(
        ({ id, stamp }) => stale.get(id) !== stamp || !stale.delete(id),
      );
      if (stale.size > 0) this.#remove([...stale.keys()]);
      if (changed.length > 0) this.#add(changed);
      this.#database.exec('COMMIT');
      return this;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #remove(ids: readonly string[]): void {
    const statements = [
      'DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE source = ?)',
      'DELETE FROM passages WHERE source = ?',
      'DELETE FROM sources WHERE id = ?',
    ].map((sql) => this.#database.prepare(sql));
    for (const id of ids) for (const statement of statements) statement.run(id);
  }

  #add(sources: readonly Source[]): void {
    const addSource = this.#database.prepare('INSERT INTO sources VALUES (?, ?)');
    const addPassage = this.#database.prepare('INSERT INTO passages VALUES (NULL, ?, ?, ?)');
    const addWords = this.#database.prepare(
      'INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)',
    );
    for (const source of sources) {
      addSource.run(source.id, source.stamp);
      for (const { title, text } of source.passages()) {
        const { lastInsertRowid } = addPassage.run(source.id, title, text);
        addWords.run(lastInsertRowid, spaced(title), spaced(text));
      }
    }
  }
}

function termsOf(query: string, split: Splitter): string[] {
  const pieces = spaced(query.slice(0, LONGEST_QUERY), split).toLowerCase().split(BETWEEN_WORDS);
  const words = [...new Set(pieces)].filter(Boolean);
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  return (telling.length > 0 ? telling : words).slice(0, MOST_TERMS);
}

/** Puts spaces between the words. Full-width letters become plain ones. */
function spaced(text: string, split: Splitter = wordsIn): string {
  return text.normalize('NFKC').replace(UNSPACED, (stretch) => ` ${split(stretch).join(' ')} `);
}

function wordsIn(stretch: string): string[] {
  segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
  return Array.from(segmenter.segment(stretch), ({ segment }) => segment);
}

/** Every two, three or four letters in a row. What is no word matches nothing. */
function candidatesIn(stretch: string): string[] {
  const letters = Array.from(stretch);
  return letters
    .slice(0, -1)
    .flatMap((_, start) => [2, 3, 4].map((size) => letters.slice(start, start + size).join('')));
}

function discard(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch {
    // Then it is passed over next time too.
  }
}
