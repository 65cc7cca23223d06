/** Reads a tar or zip archive into memory. Nothing is unpacked onto the disk. */

import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { Parser } from 'tar/core';
import { codeOf, InputError, messageOf } from '../../core/errors.ts';
import { Files, MOST_BYTES, TOO_LARGE } from './files.ts';

/** A lone folder of one of these names is content, and not the wrapping. */
const CONTENT = /^(\.|(skills|commands|agents|tools|prompts|evals|plugins|hooks)\/)/;

export function readArchive(bytes: Buffer): Files {
  try {
    return unwrapped(
      bytes.toString('latin1', 0, 4) === 'PK\x03\x04' ? readZip(bytes) : readTar(bytes),
    );
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw new InputError(TOO_LARGE);
    throw new InputError(`That is not a whole .tgz, .tar or .zip archive: ${messageOf(error)}`);
  }
}

function readZip(archive: Buffer): Files {
  const files = new Files();
  const entries = unzipSync(archive, {
    filter: ({ name, size, originalSize }) =>
      !/\/$|^__MACOSX\//.test(name) && files.admits(name, Math.max(size, originalSize)),
  });
  for (const [name, content] of Object.entries(entries)) {
    const bytes = Buffer.from(content);
    files.set(name, { bytes, isProgram: bytes.toString('latin1', 0, 2) === '#!' });
  }
  return files;
}

function readTar(archive: Buffer): Files {
  const isZipped = archive[0] === 0x1f && archive[1] === 0x8b;
  const plain = isZipped ? gunzipSync(archive, { maxOutputLength: 1.2 * MOST_BYTES }) : archive;
  const files = new Files();
  const parser = new Parser({ strict: true });
  parser.push(plain);
  parser.end();
  for (let event = parser.next(); event; event = parser.next()) {
    if (event.type !== 'entry') continue;
    const { path, type, size, mode = 0 } = event.entry;
    const name = path.replace(/^\.\//, '');
    if (type.endsWith('Link'))
      throw new InputError(`${name} is a link. An archive may hold only files and folders.`);
    if (!type.endsWith('File') || !files.admits(name, size)) continue;
    const bytes = plain.subarray(parser.offset, parser.offset + size);
    files.set(name, { bytes, isProgram: (mode & 0o100) !== 0 });
  }
  return files;
}

/** npm and most others put everything into one folder. */
function unwrapped(files: Files): Files {
  const names = [...files.keys()];
  const top = /^[^/]+\//.exec(names[0] ?? '')?.[0];
  if (!top || CONTENT.test(top) || !names.every((name) => name.startsWith(top))) return files;
  const inner = new Files();
  for (const [name, file] of files) {
    if (inner.admits(name.slice(top.length), 0)) inner.set(name.slice(top.length), file);
  }
  return inner;
}
