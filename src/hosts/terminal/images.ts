/** Images from a pasted path or the clipboard. One that is too large throws. */

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Image } from '../../core/messages.ts';
import { orNothing, statOf } from '../../machinery/disk.ts';
import { imageIn } from '../../machinery/images.ts';

const LARGEST_READ = 64 * 1024 * 1024;

interface Reader {
  readonly command: readonly [string, ...string[]];
  readonly decode?: (printed: string) => Buffer;
}

const POWERSHELL = `Add-Type -AssemblyName System.Windows.Forms
$png = New-Object IO.MemoryStream
[Windows.Forms.Clipboard]::GetImage().Save($png, [Drawing.Imaging.ImageFormat]::Png)
[Convert]::ToBase64String($png.ToArray())`;

/** The library's own readers are native files, which the bundle doesn't carry. */
const READERS: readonly Reader[] = [
  { command: ['wl-paste', '--type', 'image/png'] },
  { command: ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out'] },
  {
    command: ['osascript', '-e', 'the clipboard as «class PNGf»'],
    decode: (printed) => Buffer.from(/PNGf(\w+)/.exec(printed)?.[1] ?? '', 'hex'),
  },
  {
    command: ['powershell.exe', '-NoProfile', '-STA', '-Command', POWERSHELL],
    decode: (printed) => Buffer.from(printed, 'base64'),
  },
];

export async function clipboardImage(): Promise<Image | undefined> {
  // Windows would look for the program in the current folder first, which is the project's.
  const options = {
    cwd: homedir(),
    encoding: 'buffer',
    timeout: 5000,
    maxBuffer: LARGEST_READ,
  } as const;
  for (const { command, decode } of READERS) {
    const [program, ...args] = command;
    const output = await promisify(execFile)(program, args, options).catch(() => undefined);
    if (!output) continue;
    const image = imageIn(decode?.(output.stdout.toString()) ?? output.stdout, 'The clipboard');
    if (image) return image;
  }
  return undefined;
}

/** Terminals give a dragged file as a path that is quoted, escaped, or a URL. */
export function imageAt(pasted: string, cwd: string): Image | undefined {
  const text = pasted.trim().replace(/^(['"])(.*)\1$/, '$2');
  if (text.includes('\n') || !/\.(png|jpe?g|gif|webp)$/i.test(text)) return undefined;
  const spellings = [
    text,
    text.replace(/\\(.)/g, '$1'),
    orNothing(() => fileURLToPath(text)) ?? text,
  ];
  const path = spellings
    .map((spelling) => resolve(cwd, spelling.replace(/^~(?=\/)/, homedir())))
    .find((candidate) => statOf(candidate)?.isFile());
  if (!path || (statOf(path)?.size ?? 0) > LARGEST_READ) return undefined;
  return imageIn(readFileSync(path), basename(path));
}
