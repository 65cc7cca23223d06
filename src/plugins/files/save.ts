import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../api.ts';
import type { Target } from './target.ts';

/** The folder is closed to us, the owner can't be kept, or the file is mounted or held open. */
const CANNOT_REPLACE = new Set(['EACCES', 'EPERM', 'EBUSY', 'EROFS', 'EINVAL']);

/** Leaves the old bytes or the new ones. Only a kill during a write in place can leave a mix. */
export function save({ path, stats }: Target, before: Buffer | undefined, after: Buffer): void {
  if (!stats || !before) {
    fs.mkdirSync(dirname(path), { recursive: true });
    return replace(path, after);
  }
  // A rename would get around a file's being read-only.
  fs.accessSync(path, fs.constants.W_OK);
  if (stats.nlink > 1) return overwrite(path, before, after);
  try {
    replace(path, after, stats);
  } catch (error) {
    if (!CANNOT_REPLACE.has(codeOf(error) ?? '')) throw error;
    overwrite(path, before, after);
  }
}

function replace(path: string, bytes: Buffer, like?: fs.Stats): void {
  const draft = join(dirname(path), `.waymark-${Math.random().toString(36).slice(2)}.tmp`);
  const file = fs.openSync(draft, 'wx', like ? 0o600 : 0o666);
  try {
    try {
      writeAt(file, bytes, 0);
      if (like) copyAccess(file, like);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

function copyAccess(file: number, { uid, gid, mode }: fs.Stats): void {
  const own = fs.fstatSync(file);
  if (own.uid !== uid || own.gid !== gid) fs.fchownSync(file, uid, gid);
  fs.fchmodSync(file, mode & 0o7777);
}

/** Keeps the file's identity, as hard links need. It grows first, so a full disk harms nothing. */
function overwrite(path: string, before: Buffer, after: Buffer): void {
  const file = fs.openSync(path, 'r+');
  try {
    writeAt(file, after.subarray(before.length), before.length);
    writeAt(file, after.subarray(0, before.length), 0);
    fs.ftruncateSync(file, after.length);
    fs.fsyncSync(file);
  } catch (error) {
    fs.ftruncateSync(file, before.length);
    writeAt(file, before, 0);
    throw error;
  } finally {
    fs.closeSync(file);
  }
}

function writeAt(file: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += fs.writeSync(file, bytes, done, bytes.length - done, position + done);
  }
}
