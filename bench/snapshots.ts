// Prints the figures in docs/snapshots.md: node bench/snapshots.ts FILES
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openWorkspace } from '../src/adapters/workspace/index.ts';
// Loaded beforehand, since the built command does not compile TypeScript.
import '../src/adapters/workspace/workspace.ts';

const count = Number(process.argv[2]);
const folder = fs.mkdtempSync(join(tmpdir(), 'waymark-measure-'));
const [root, home] = [join(folder, 'project'), join(folder, 'home')];
const pathOf = (index) => `p${Math.floor(index / 1000)}/d${Math.floor(index / 20)}/f${index}.ts`;
const git = (words, input?) =>
  execFileSync('git', words.split(' '), { cwd: root, input, env: { PATH: process.env.PATH } });

async function time(label, repeats, work) {
  const times = [];
  for (let repeat = 0; repeat < repeats; repeat++) {
    const start = performance.now();
    await work(repeat);
    times.push(performance.now() - start);
  }
  console.log(`${label}: ${times.sort((a, b) => a - b)[repeats >> 1].toFixed(2)} ms`);
}

const paths = Array.from({ length: count }, (_, index) => pathOf(index));
for (const [index, path] of paths.entries()) {
  if (index % 20 === 0) fs.mkdirSync(join(root, path, '..'), { recursive: true });
  fs.writeFileSync(join(root, path), `// ${index}\n`.padEnd(1000, 'x'));
}
fs.writeFileSync(join(root, '.gitignore'), 'dist\n*.log\ncoverage/\n');
await new Promise((resolve) => setTimeout(resolve, 1100));
git('init -q');
// Commits without writing an object for each file.
git('update-index --add --info-only --stdin', [...paths, '.gitignore'].join('\n'));
const written = git('write-tree --missing-ok').toString().trim();
const commit = git(`-c user.name=x -c user.email=x commit-tree -m x ${written}`).toString().trim();
git(`update-ref HEAD ${commit}`);
const repeats = count > 1000 ? 5 : 101;
await time('git status', repeats, () => git('status --porcelain'));

const workspace = openWorkspace({ root, home });
let tree;
const snapshot = async (only?) => (tree = await workspace.snapshot(tree, only));
await time('first ever', 1, () => snapshot());
await time('unchanged', repeats, () => snapshot());
await time('one file changed', repeats, (repeat) => {
  fs.appendFileSync(join(root, pathOf(7)), `${repeat}`);
  return snapshot();
});
await time('one named file', 101, (repeat) => {
  fs.appendFileSync(join(root, pathOf(7)), `${repeat}`);
  return snapshot([pathOf(7)]);
});
await time('close', 1, () => workspace.close());
await time('after reopening', 1, () => snapshot());
await workspace.close();
console.log(`store: ${(fs.statSync(join(home, 'snapshots/store.db')).size / 1e6).toFixed(1)} MB`);
console.log(`peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
fs.rmSync(folder, { recursive: true });
