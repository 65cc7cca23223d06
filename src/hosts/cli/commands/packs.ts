import { InputError } from '../../../core/errors.ts';
import type { Created } from '../../../operations/packs/create.ts';
import {
  addPack,
  type Change,
  type ListedPack,
  listPacks,
  type Request,
  removePacks,
  restorePacks,
  updatePacks,
} from '../../../operations/packs/index.ts';
import { listed } from '../../../operations/packs/review.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, print, printJson, tell } from '../output.ts';

const ADVICE: Readonly<Record<ListedPack['state'], string>> = {
  ready: '',
  unapproved: 'Its code does not run. `waymark packs add` shows it, and asks.',
  missing: 'It is not installed. `waymark packs add` installs it.',
  behind: 'The lock file names another version. `waymark packs add` installs that.',
};

export async function packs(given: Arguments): Promise<number> {
  const [verb = 'list', ...words] = given.words;
  const caller = new Console();
  const scope = given.has('user') ? 'user' : undefined;
  const report = (value: unknown, text: string): void =>
    given.has('json') ? printJson(value) : print(harmless(text));

  if (verb === 'list' && words.length === 0) {
    const found = listPacks(caller, scope);
    report(
      { packs: found },
      found.map(describePack).join('\n') || 'No packs. Add one with `waymark packs add SOURCE`.',
    );
  } else if (verb === 'create' && words.length <= 1) {
    const { createPack } = await import('../../../operations/packs/create.ts');
    const created = createPack(words[0], given.one('name'), caller);
    report(created, describeCreated(created));
  } else {
    const changes: Change[] = [];
    await change(verb, words, given.one('name'), {
      caller,
      scope,
      approve: async (text, question) => {
        tell(harmless(text));
        if (given.has('yes') || (await caller.consent(harmless(question)))) return;
        throw new InputError(
          `${question} Not without your consent. Where nobody can be asked, pass --yes.`,
        );
      },
      onChange: (one) => {
        changes.push(one);
        if (!given.has('json')) print(harmless(describeChange(one)));
      },
    });
    if (given.has('json') || changes.length === 0) report({ changes }, 'There are no packs here.');
  }
  return 0;
}

function change(
  verb: string,
  words: string[],
  name: string | undefined,
  request: Request,
): Promise<void> {
  const [source] = words;
  if (verb === 'add' && words.length <= 1)
    return source === undefined ? restorePacks(request) : addPack(source, name, request);
  if (verb === 'update') return updatePacks(words, request);
  if (verb === 'remove' && words.length > 0) return removePacks(words, request);
  throw new InputError(
    'Use `waymark packs` alone, or with add [SOURCE], update [NAME…], remove NAME… or create [FOLDER].',
  );
}

function describePack({ name, version, scope, source, state, holds, edited }: ListedPack): string {
  return lines(
    [name, version, `(${scope})`, source].filter(Boolean).join(' '),
    listed('Holds', holds),
    listed('Edited here', edited),
    ADVICE[state],
  );
}

function describeChange({ name, version, did, path, kept, clashed, keptIn }: Change): string {
  return lines(
    `${[name, version].filter(Boolean).join(' ')}: ${did}${did === 'added' ? ` in ${path}` : ''}.`,
    listed(`Kept your edits${keptIn ? ` in ${keptIn}` : ''}`, kept),
    listed(
      "Clashed with your edits, which stay (the pack's version, if any, is beside each as FILE.new)",
      clashed,
    ),
  );
}

function describeCreated({ name, path, files, leftOut }: Created): string {
  return lines(
    `Made the pack ${name} in ${path}, with ${files.length} files.`,
    listed('Left out, as they may hold a secret', leftOut),
  );
}

function lines(...all: string[]): string {
  return all.filter(Boolean).join('\n  ');
}
