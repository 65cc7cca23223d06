import { sep } from 'node:path';
import { type RunContext, ToolError } from '../../api.ts';
import { detectFormat, type TextFormat } from '../../machinery/encoding.ts';
import type { Change } from './change.ts';
import { codecFor, encodeOrRefuse } from './codec.ts';
import { keepLineEnds, lineEndAt } from './line-ends.ts';
import { countLines } from './page.ts';
import { loadToChange } from './stamps.ts';
import type { Target } from './target.ts';

export interface WriteInput {
  readonly path: string;
  readonly content: string;
}

const PLAIN: TextFormat = { encoding: 'utf-8', bom: 0 };

export async function planWrite(
  { path, content }: WriteInput,
  target: Target,
  context: RunContext,
): Promise<Change> {
  if (path.endsWith('/') || path.endsWith(sep)) {
    throw new ToolError('not_a_file', `${path} names a folder.`, {
      suggestion: 'Give the path of a file. Its folders are made for it.',
      where: path,
    });
  }
  const before = loadToChange(target, context);
  const found = before && detectFormat(before);
  const format = found ?? PLAIN;
  const model = found ? before : Buffer.alloc(0);

  const codec = await codecFor(format.encoding, model);
  const text = format.bom > 0 ? content.replace(/^\ufeff/, '') : content;
  const old = codec.unitsOf(model.subarray(format.bom));
  const units = keepLineEnds(old, encodeOrRefuse(codec, text, target.name), lineEndAt(old, 0));
  const after = Buffer.concat([model.subarray(0, format.bom), codec.bytesOf(units)]);

  const lines = countLines(text);
  const size = lines === 1 ? '1 line' : `${lines} lines`;
  const report = `${before ? 'Wrote' : 'Created'} ${target.name} (${size}).`;
  return { target, before, after, format, report };
}
