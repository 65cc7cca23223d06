/** Bundles what a project has written for Waymark. Config, tasks and secrets never go in. */

import { basename, dirname } from 'node:path';
import { secretsOf } from '../../compose.ts';
import { InputError } from '../../core/errors.ts';
import { entriesOf, inspect } from '../../machinery/disk.ts';
import { decodeText } from '../../machinery/encoding.ts';
import { MANIFEST } from '../../machinery/packs/contents.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { looksSecret } from '../../machinery/sensitive-paths.ts';
import { shelvesOf } from '../../machinery/shelves.ts';
import { placeOf, userHome } from '../../settings/places.ts';
import { type Caller, surroundingsOf } from '../caller.ts';
import { Files, type PackFile, readFolder } from './files.ts';
import { jsonFile } from './manifest.ts';
import { checked, NAME } from './source.ts';

export interface Created {
  readonly name: string;
  readonly path: string;
  readonly files: readonly string[];
  /** These may hold a secret. */
  readonly leftOut: readonly string[];
}

export function createPack(
  folder: string | undefined,
  called: string | undefined,
  caller: Caller,
): Created {
  const { workspace } = placeOf(caller.cwd);
  const path = resolvePath(caller.cwd, folder ?? called ?? `${basename(workspace)}-pack`);
  const name = checked(NAME, called ?? basename(path), 'The name, which --name sets,');
  if (inspect(path)?.isDirectory() === false || entriesOf(path).length > 0)
    throw new InputError(`${path} is there already. Name a new folder, or delete that one.`);

  const { mask } = secretsOf(placeOf(caller.cwd), surroundingsOf(caller));
  const files = new Files();
  const leftOut: string[] = [];
  for (const [inPack, file] of contentsOfProject(workspace, caller)) {
    const text = decodeText(file.bytes)?.text ?? '';
    if (looksSecret(inPack) || mask(text) !== text) leftOut.push(inPack);
    else if (!files.has(inPack) && files.admits(inPack, file.bytes.length)) files.set(inPack, file);
  }
  if (files.size === 0)
    throw new InputError(
      'There is nothing to bundle: this project has no AGENTS.md, and no skills, roles, commands or tools.',
    );

  const about = { name, version: '0.1.0' };
  const instructions = files.has('AGENTS.md') ? './AGENTS.md' : undefined;
  files.set(MANIFEST, { bytes: jsonFile({ ...about, instructions }) });
  files.set('package.json', { bytes: jsonFile(about) });
  files.writeTo(path);
  return { name, path, files: [...files.keys()].sort(), leftOut };
}

/** By their paths in the pack. Of two with one path, the first counts. */
function* contentsOfProject(workspace: string, caller: Caller): Generator<[string, PackFile]> {
  const found = entriesOf(workspace).map(({ name }) => name);
  const instructions = [/^agents\.md$/i, /^claude\.md$/i].flatMap((name) =>
    found.filter((one) => name.test(one)),
  );
  for (const name of instructions) {
    for (const file of readFolder(resolvePath(workspace, name), workspace).values())
      yield ['AGENTS.md', file];
  }
  const places = {
    cwd: workspace,
    workspace,
    home: surroundingsOf(caller).home,
    userHome: userHome(caller.env),
  };
  for (const { path, pack } of shelvesOf(
    places,
    'skill',
    'command',
    'role',
    'prompt',
    'eval',
    'tool',
    'plugin',
  )) {
    if (pack || dirname(dirname(path)) !== workspace) continue;
    for (const [name, file] of readFolder(path, workspace))
      yield [`${basename(path)}/${name}`, file];
  }
}
