// Edits one file again and again, and prints the id of each snapshot once it reads back right.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { openWorkspace } from '../../src/adapters/workspace/index.ts';

const { name, steps, size, ...options } = JSON.parse(process.argv[2]);
const workspace = openWorkspace({ ...options, onNotice: console.error });
let tree;
for (let step = 0; step < steps; step++) {
  const content = randomBytes(size);
  writeFileSync(join(options.root, name), content);
  tree = await workspace.snapshot(tree);
  const files = await workspace.list(tree);
  for (const version of files.values()) assert.ok(await workspace.read(version));
  assert.ok(content.equals(await workspace.read(files.get(name))));
  writeSync(1, `${tree}\n`);
}
await workspace.close();
