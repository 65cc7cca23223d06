import { fstatSync, readFileSync } from 'node:fs';
import { InputError } from '../../core/errors.ts';
import { decodeText, withLf } from '../../machinery/encoding.ts';
import { tell } from './output.ts';

const LARGEST = 64 * 1024 * 1024;

/** Milliseconds. A caller may leave its pipe open without ever writing to it. */
const FIRST_BYTE = 5000;
const LONGEST_SILENCE = 10 * 60_000;

/** What was piped or redirected in. A patient caller knows that some is coming. */
export async function readPipedInput(patient: boolean): Promise<string | undefined> {
  const bytes = await readBytes(patient);
  if (!bytes?.length) return undefined;
  const decoded = decodeText(bytes);
  if (decoded) return withLf(decoded.text);
  throw new InputError(
    'The piped input is not text. Save it as a file, and name that file in the task.',
  );
}

async function readBytes(patient: boolean): Promise<Buffer | undefined> {
  const stats = statInput();
  if (stats?.isFile()) {
    if (stats.size > LARGEST) throw tooLarge();
    return readFileSync(0);
  }
  return stats && (patient || !stats.isCharacterDevice()) ? readPipe(patient) : undefined;
}

function statInput(): ReturnType<typeof fstatSync> | undefined {
  try {
    return fstatSync(0);
  } catch {
    return undefined;
  }
}

function readPipe(patient: boolean): Promise<Buffer> {
  const { promise, resolve, reject } = Promise.withResolvers<Buffer>();
  const chunks: Buffer[] = [];
  let size = 0;
  let timer: NodeJS.Timeout | undefined;

  const finish = (): void => resolve(Buffer.concat(chunks));
  const giveUpAfter = (delay: number, why: string): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      tell(`note: ${why} Use --stdin to wait for it, or </dev/null if there is none.`);
      finish();
    }, delay);
  };

  if (!patient)
    giveUpAfter(FIRST_BYTE, 'No piped input came within 5 s, so the run starts without it.');
  process.stdin.on('end', finish).on('error', finish);
  process.stdin.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST) reject(tooLarge());
    if (!patient)
      giveUpAfter(
        LONGEST_SILENCE,
        'The piped input fell silent, so the run starts with what came.',
      );
  });
  return promise.finally(() => {
    clearTimeout(timer);
    process.stdin.destroy();
  });
}

function tooLarge(): InputError {
  return new InputError(
    'The piped input is larger than 64 MB. Save it as a file, and name that file in the task.',
  );
}
