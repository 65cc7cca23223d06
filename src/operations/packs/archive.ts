/** Reads a tar or zip archive into memory. Nothing is unpacked onto the disk. */

import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { Parser } from 'tar/core';
import { codeOf, InputError, messageOf } from '../../core/errors.ts';
import { Files, MOST_BYTES, TOO_LARGE } from './files.ts';

/** A lone folder of one of these names is content, and not the wrapping. */
const CONTENT = /^(\.|(skills|commands|agents|tools|prompts|evals|plugins|hooks)\/)/;

const [FILE_TYPE, LINK] = [0o170000, 0o120000];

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
  const links = new Map<string, string>();
  const modes = new Map<string, number>();
  const inOrder = zipModes(archive);
  const entries = unzipSync(archive, {
    filter({ name, size, originalSize }) {
      modes.set(name, inOrder.next().value ?? 0);
      return !/\/$|^__MACOSX\//.test(name) && files.admits(name, Math.max(size, originalSize));
    },
  });
  for (const [name, content] of Object.entries(entries)) {
    const [bytes, mode] = [Buffer.from(content), modes.get(name) ?? 0];
    const isProgram = (mode & 0o100) !== 0 || bytes.toString('latin1', 0, 2) === '#!';
    if ((mode & FILE_TYPE) === LINK) links.set(name, bytes.toString());
    else files.set(name, { bytes, isProgram });
  }
  return withCopies(files, links);
}

/** The Unix mode of each entry of the central directory, which the library doesn't hand out. */
function* zipModes(zip: Buffer): Generator<number, undefined> {
  let at = zip.readUInt32LE(zip.lastIndexOf('PK\x05\x06') + 16);
  while (zip.toString('latin1', at, at + 4) === 'PK\x01\x02') {
    yield zip.readUInt16LE(at + 40);
    at += 46 + zip.readUInt16LE(at + 28) + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
}

function readTar(archive: Buffer): Files {
  const isZipped = archive[0] === 0x1f && archive[1] === 0x8b;
  const plain = isZipped ? gunzipSync(archive, { maxOutputLength: 1.2 * MOST_BYTES }) : archive;
  const files = new Files();
  const links = new Map<string, string>();
  const parser = new Parser({ strict: true });
  parser.push(plain);
  parser.end();
  for (let event = parser.next(); event; event = parser.next()) {
    if (event.type !== 'entry') continue;
    const { path, type, size, mode = 0, linkpath = '' } = event.entry;
    const name = path.replace(/^\.\//, '');
    if (type.endsWith('Link') && files.admits(name, 0)) {
      // A hard link is written from the archive's root.
      links.set(
        name,
        type === 'Link' ? '../'.repeat(name.split('/').length - 1) + linkpath : linkpath,
      );
    }
    if (!type.endsWith('File') || !files.admits(name, size)) continue;
    const bytes = plain.subarray(parser.offset, parser.offset + size);
    files.set(name, { bytes, isProgram: (mode & 0o100) !== 0 });
  }
  return withCopies(files, links);
}

/** A link becomes a copy of the file or folder that it leads to. */
function withCopies(files: Files, links: ReadonlyMap<string, string>): Files {
  for (const [name, written] of links) {
    const target = posix.join(name, '..', written).replace(/\/$/, '');
    const found = [...files].filter(([path]) => `${path}/`.startsWith(`${target}/`));
    if (found.length === 0 || written.startsWith('/') || name.startsWith(`${target}/`))
      throw new InputError(`${name} is a link that leads to no other file of the archive.`);
    for (const [path, file] of found) {
      const copy = name + path.slice(target.length);
      if (files.admits(copy, file.bytes.length)) files.set(copy, file);
    }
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
