/** Tells encodings apart where no byte order mark does. Every guess looks at a bounded sample. */

import { isUtf8 } from 'node:buffer';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'gb18030' | 'windows-1252';

const SAMPLE_BYTES = 8192;

/** Control characters, except those of ordinary text and terminal logs. */
const CONTROLS = /[\x00-\x06\x0e-\x19\x1c-\x1f]/g;

/** Gives `undefined` for bytes that are not text. */
export function guessEncoding(bytes: Buffer): Encoding | undefined {
  const head = bytes.subarray(0, SAMPLE_BYTES);
  const controls = count(head.toString('latin1'), CONTROLS);
  const validUtf8 = isUtf8(bytes);
  if (validUtf8 && controls === 0) return 'utf-8';

  const utf16 = guessUtf16(bytes);
  if (utf16 || head.includes(0)) return utf16;
  if (validUtf8) return 'utf-8';
  if (controls > 1 && controls > head.length / 25) return undefined;

  const start = Math.max(0, bytes.findIndex((byte) => byte >= 0x80) - 16);
  const sample = bytes.subarray(start, start + 8 * SAMPLE_BYTES);
  if (isDamagedUtf8(sample)) return 'utf-8';
  return isChinese(sample) ? 'gb18030' : 'windows-1252';
}

function guessUtf16(bytes: Buffer): Encoding | undefined {
  if (bytes.length % 2 !== 0) return undefined;
  const head = bytes.subarray(0, SAMPLE_BYTES);
  // Only Chinese or Japanese on one line has no zero byte, and other text can pass for a little.
  if (!head.includes(0) && head.length < 8) return undefined;
  const needed = head.includes(0) ? 0.6 : 0.9;
  const little = likelihood(head.toString('utf16le'));
  const big = likelihood(Buffer.from(head).swap16().toString('utf16le'));
  if (Math.max(little, big) < needed) return undefined;
  return little >= big ? 'utf-16le' : 'utf-16be';
}

/** From 0 to 1: how much the characters look like something that a person wrote. */
function likelihood(text: string): number {
  if (count(text, CONTROLS) > 0) return 0;
  let score = 0;
  for (const character of text) {
    if (/[\t-\r -~\u2010-\u2026\u3001-\u30ff\uff01-\uff5e]/.test(character)) score += 1;
    else if (/[\xa0-\xff\u0370-\u06ff\u0904-\u0e7f\uac00-\ud7a3]/.test(character)) score += 0.7;
    else if (character.length === 2) score += 1.4;
    else if (commonHanzi().has(character)) score += 0.95;
  }
  return score / text.length;
}

let hanzi: ReadonlySet<string> | undefined;

/** The first level of GB 2312: the 3,755 characters that make up nearly all Chinese text. */
function commonHanzi(): ReadonlySet<string> {
  if (hanzi) return hanzi;
  const bytes: number[] = [];
  for (let lead = 0xb0; lead <= 0xd7; lead++) {
    for (let trail = 0xa1; trail <= 0xfe; trail++) bytes.push(lead, trail);
  }
  hanzi = new Set(new TextDecoder('gb18030').decode(Uint8Array.from(bytes)));
  return hanzi;
}

/** UTF-8 with a few stray bytes. GBK forms two-byte sequences by chance, so those count less. */
function isDamagedUtf8(sample: Buffer): boolean {
  const text = sample.toString('utf8');
  const likely = count(text, /[\xa0-\xff\u0800-\ufffc]/g);
  const possible = count(text, /[\u0100-\u07ff]/g);
  const broken = count(text, /\ufffd/g);
  const evidence = likely + possible / 4;
  return evidence > broken || (evidence === broken && !isChinese(sample));
}

/** Western text has high bytes alone or inside words; Chinese has them in runs of their own. */
function isChinese(sample: Buffer): boolean {
  const text = new TextDecoder('gb18030').decode(sample);
  if (count(text, /\ufffd/g) > count(text, /[^\x00-\x7f]/g) / 5) return false;

  const latin = sample.toString('latin1');
  let balance = count(latin, /[\x81-\xfe]\d[\x81-\xfe]\d/g) * 4;
  for (const { 0: run, index } of latin.matchAll(/[\x80-\xff]+/g)) {
    const around = latin.slice(Math.max(0, index - 2), index + run.length + 2);
    balance += looksWestern(run, around) ? -run.length : run.length;
  }
  return balance > 0;
}

/** Quotes, dashes, the euro sign and the no-break space of Windows-1252. */
const PUNCTUATION = /[\x80\x84\x85\x91-\x97\x99\xa0\xab\xbb]/g;
const WORD = /[A-Za-z\x80-\xff]*[\x80-\xff][A-Za-z\x80-\xff]*/;
const LOWER_CASE = /^[\xa1\xbf]?[A-Z\x8a\x8c\x8e\xc0-\xde]?[a-z\x9a\x9c\x9e\xdf-\xff]+$/;
const UPPER_CASE = /^[\xa1\xbf]?[A-Z\x8a\x8c\x8e\xc0-\xdf]+$/;

function looksWestern(run: string, around: string): boolean {
  const letters = run.replace(PUNCTUATION, '');
  if (letters.length === 0 || run.length === 1) return true;
  if (letters.length > 3) return false;
  const word = WORD.exec(around.replace(PUNCTUATION, ' '))?.[0] ?? '';
  if (!/[A-Za-z]/.test(word)) return run.includes('\xa0');
  // Two accented capitals beside an acronym are far more often one Chinese character.
  return LOWER_CASE.test(word) || (UPPER_CASE.test(word) && /^[A-Z].*[A-Z]$/.test(word));
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
