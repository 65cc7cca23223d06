import { ToolError } from '../../api.ts';
import { decodeAs, type Encoding } from '../../machinery/encoding.ts';

/**
 * Files are changed as strings of code units: one character for each byte, or for each pair of
 * bytes in UTF-16. Unlike decoded text, these lose nothing, so even invalid bytes survive.
 */
export interface Codec {
  readonly name: string;
  readonly bytesPerUnit: number;
  unitsOf(bytes: Buffer): string;
  bytesOf(units: string): Buffer;
  /** Gives `undefined` where the encoding cannot hold the text. */
  encode(text: string): string | undefined;
  /** The first start of a character at or after `index`, given that one starts at `known`. */
  align(units: string, known: number, index: number): number;
}

const UTF8: Codec = {
  name: 'UTF-8',
  bytesPerUnit: 1,
  unitsOf: (bytes) => bytes.toString('latin1'),
  bytesOf: (units) => Buffer.from(units, 'latin1'),
  encode: (text) => (text.isWellFormed() ? Buffer.from(text).toString('latin1') : undefined),
  align: (_units, _known, index) => index,
};

const UTF16LE: Codec = {
  ...UTF8,
  name: 'UTF-16',
  bytesPerUnit: 2,
  unitsOf: (bytes) => bytes.toString('utf16le'),
  bytesOf: (units) => Buffer.from(units, 'utf16le'),
  encode: (text) => (text.isWellFormed() ? text : undefined),
};

const UTF16BE: Codec = {
  ...UTF16LE,
  unitsOf: (bytes) => UTF16LE.unitsOf(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16()),
  bytesOf: (units) => UTF16LE.bytesOf(units).swap16(),
};

export async function codecFor(encoding: Encoding, bytes: Buffer): Promise<Codec> {
  if (encoding === 'utf-8') return UTF8;
  if (encoding === 'utf-16le') return UTF16LE;
  if (encoding === 'utf-16be') return UTF16BE;

  const { default: iconv } = await import('iconv-lite');
  const name = encoding === 'gb18030' && isPlainGbk(bytes) ? 'gbk' : encoding;
  return {
    ...UTF8,
    name: name.toUpperCase(),
    encode(text) {
      const encoded = iconv.encode(text, name);
      return decodeAs(encoding, encoded) === text ? encoded.toString('latin1') : undefined;
    },
    align: encoding === 'gb18030' ? alignChinese : (_units, _known, index) => index,
  };
}

/** What reads a GBK file may not know GB18030's four-byte characters, so none is brought in. */
function isPlainGbk(bytes: Buffer): boolean {
  return !/[\x81-\xfe]\d[\x81-\xfe]\d/.test(bytes.toString('latin1'));
}

/** The second byte of a Chinese character can look like ASCII, or like the start of another. */
function alignChinese(units: string, known: number, index: number): number {
  const character = /[\x81-\xfe](?:\d[\x81-\xfe]\d|[\x40-\x7e\x80-\xfe])|./sy;
  character.lastIndex = known;
  while (character.lastIndex < index) character.test(units);
  return character.lastIndex;
}

export function encodeOrRefuse(codec: Codec, text: string, name: string): string {
  const units = codec.encode(text);
  if (units !== undefined) return units;
  const culprit = [...new Set(text)].find((character) => codec.encode(character) === undefined);
  const message = `${name} is saved as ${codec.name}, which cannot hold ${JSON.stringify(culprit)}.`;
  throw new ToolError('unencodable', message, {
    suggestion: 'Use another character or an escape, or convert the file with bash.',
    where: name,
  });
}
