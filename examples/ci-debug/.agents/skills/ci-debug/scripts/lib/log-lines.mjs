import { createReadStream, statSync } from 'node:fs';
import { Refusal } from './refusal.mjs';

/** Of a longer line only the start is kept, so that memory is bounded whatever the file holds. */
const LONGEST_RAW = 4000;
const LONGEST_SHOWN = 300;

/** `gh run view --log` puts the job and the step before GitHub's own timestamp. */
const GH_PREFIX = /^([^\t]+)\t([^\t]+)\t\uFEFF?(?=\d{4}-\d\d-\d\dT)/;
/** GitLab adds the stream to its timestamp, as in `01O ` or `00E+`. */
const TIMESTAMP = /^\uFEFF?\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]?(?: [\da-f]{2}[OE][ +]| |$)/;
const SECTION = /section_(start|end):\d+:([\w.-]+)(?:\[[^\]]*\])?\r?/g;
/** Colours and other escapes, also as `^[`, which is how `gh` may print them. */
const ESCAPE = /(?:\x1b|\^\[)(?:\[[\d;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
const MARKER = /^##\[(group|endgroup|error|command|section|debug)\]/;

/** Calls `visit` with each line, cleaned, until it returns false. */
export async function eachLine(path, visit) {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new Refusal(`There is no log file at ${path}.`);
  }
  let decoder;
  let open = '';
  let number = 0;
  for await (const bytes of createReadStream(path)) {
    decoder ??= decoderFor(bytes, path);
    const lines = (open + decoder.decode(bytes, { stream: true })).split('\n');
    open = lines.pop().slice(0, LONGEST_RAW);
    for (const raw of lines) if (visit(clean(raw, ++number)) === false) return;
  }
  if (open) visit(clean(open, ++number));
}

/** PowerShell's `>` saves UTF-16. */
function decoderFor(bytes, path) {
  const start = bytes.toString('hex', 0, 4);
  if (start === '504b0304' || start.startsWith('1f8b')) {
    throw new Refusal(`${path} is an archive. Unpack it, and name the failed job's file.`);
  }
  const encodings = { fffe: 'utf-16le', feff: 'utf-16be' };
  return new TextDecoder(encodings[start.slice(0, 4)] ?? 'utf-8');
}

/** Gives the line's `text`, and the `job`, `step`, `section` and `marker` that were around it. */
function clean(raw, number) {
  const [prefix = '', job, step] = GH_PREFIX.exec(raw) ?? [];
  let section;
  const body = raw
    .slice(prefix.length, LONGEST_RAW)
    .replace(TIMESTAMP, '')
    .replace(ESCAPE, '')
    .replace(SECTION, (_, edge, name) => {
      if (edge === 'start') section = name;
      return '';
    })
    .trimEnd();
  // A progress bar redraws its line after each carriage return.
  const drawn = body.slice(body.lastIndexOf('\r') + 1);
  const marker = MARKER.exec(drawn)?.[1];
  const text = printable(drawn.replace(MARKER, marker === 'error' ? 'Error: ' : ''));
  return { number, text, job, step, section, marker };
}

export function printable(text) {
  const short = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
  return short.replace(/[\x00-\x08\x0a-\x1f\x7f-\x9f]/g, '');
}
