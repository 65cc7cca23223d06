import { stripVTControlCharacters as plain } from 'node:util';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_USAGE } from '../../src/core/messages.ts';
import { partsOf } from '../../src/hosts/terminal/markdown.ts';
import { Transcript } from '../../src/hosts/terminal/transcript.ts';

const PIECES = ['word', '中文', '\n', '\n\n', '```', '~~~', '- ', '  ', '# ', '**'];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 25 }).map((all) => all.join(''));

function shown(deltas, text) {
  const lines = [];
  const transcript = new Transcript((block) => lines.push(...block(40, false)));
  for (const delta of deltas) transcript.onProgress({ type: 'text', text: delta });
  const reply = {
    model: 'm',
    parts: [{ type: 'text', text }],
    finish: 'done',
    usage: NO_USAGE,
  } as const;
  transcript.onEntry({ seq: 1, at: 0, event: { type: 'model.replied', reply, window: 1 } });
  return lines.map((line) => plain(line).trimEnd());
}

test('a reply looks the same however it was streamed', async () => {
  await fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 9 }), (text, size) => {
      const deltas = text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
      expect(shown(deltas, text)).toEqual(shown([], text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('code and indented text are never cut apart', () => {
  const parts = ['One\n\n', '````md\n```\n\na\n```\n````\n\n', '- item\n\n  more\n\n', 'End'];
  expect(partsOf(parts.join(''))).toEqual(parts);
});

test('finished paragraphs are printed while the rest streams, and a retry drops the rest', () => {
  const printed = [];
  const transcript = new Transcript((block) => printed.push(...block(80, false)));
  transcript.onProgress({ type: 'text', text: 'First.\n\nSec' });
  expect(printed.join('').trim()).toBe('First.');
  expect(transcript.live(80).join('').trim()).toBe('Sec');

  transcript.onProgress({ type: 'retry', reason: 'The stream broke.', delay: 1000 });
  expect(transcript.live(80)).toEqual([]);
  expect(printed.at(-1)).toContain('Starting the reply over');
});
