import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { History } from '../../src/hosts/terminal/history.ts';
import { lacksProgram } from '../support/needs.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { terminalWorld } from '../support/tmux.ts';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';

describe.skipIf(lacksProgram('tmux'))('the prompt', () => {
  test('takes several lines and a large paste exactly, and recalls them after a restart', async () => {
    const table = Array.from({ length: 2000 }, (_, row) => `${row}\t名字 $& ${row}`).join('\n');
    const w = await terminalWorld({ script: ['Got it.', 'Hello.'] });
    await w.open();
    w.type('Sum these:');
    w.press('C-j');
    w.paste('unwanted\ttext');
    await w.sees('[pasted #1: 13 characters]');
    w.press('BSpace');
    w.paste(table);
    await w.sees('› Sum these:\n  [pasted #2: 2000 lines]\n');
    w.press('Enter');
    await w.sees('Got it.');
    expect(w.requests[0].last).toContain(`Sum these:\n${table}`);

    w.enter('Say hello');
    await w.sees('Hello.');
    w.enter('/exit');
    await w.open();
    w.press('Up');
    await w.sees(/─\n› Say hello\n─/);
  });

  test('attaches a dragged image, and the one in the clipboard', async () => {
    const tools = scratch();
    writeFiles(tools, { 'wl-paste': `#!/bin/sh\necho ${PNG} | base64 -d` });
    chmodSync(join(tools, 'wl-paste'), 0o755);
    const env = { PATH: tools + delimiter + process.env.PATH };
    const w = await terminalWorld({ script: ['Two dots.'], env });
    writeFileSync(join(w.folder, 'my shot.png'), Buffer.from(PNG, 'base64'));
    await w.open();
    w.paste(`${w.folder}/my\\ shot.png `);
    w.press('C-v');
    await w.sees('› [image #1] [image #2]');
    w.enter('What are these?');

    await w.sees(/with 2 images.*Two dots/s);
    expect(w.requests[0].raw.split(PNG)).toHaveLength(3);
  });

  test('completes files that are not ignored, and commands; runs a command', async () => {
    const files = { 'src/deep/账目.ts': '', 'out/账目.js': '', '.gitignore': 'out\n' };
    const w = await terminalWorld({ files, rows: 50 });
    await w.open();
    w.type('Read @账');
    await w.sees('→ src/deep/账目.ts');
    expect(w.screen()).not.toContain('out/');
    w.press('Tab');
    await w.sees('› Read @src/deep/账目.ts');

    w.press('C-c');
    w.type('/hel');
    await w.sees('→ /help');
    w.press('Enter');
    await w.sees(/\/undo.*Ctrl\+O/s);
    w.enter('!echo $((6 * 7))');
    await w.sees(/^42$/m);
  });
});

describe.skipIf(lacksProgram('tmux'))('a first start', () => {
  test('walks to a model, never shows the key, and then does the task', async () => {
    const key = 'k3y-Zq81LmZp03vB';
    const closed = 'http://127.0.0.1:1';
    const env = { WAYMARK_API_KEY: '', OLLAMA_HOST: closed, LLAMA_CPP_HOST: closed };
    const w = await terminalWorld({ env, script: () => 'Hello there.' });
    await w.open(['Say hello', '--base-url', w.server.url]);
    await w.sees(/Which model.*Esc leaves it/s);
    w.enter('another');
    await w.sees(/key.*Enter confirms/is);
    w.paste(key);
    await w.sees('•'.repeat(key.length));
    w.press('Enter');
    await w.sees(/model.*\n.*\n─+\n.*Enter confirms/i);
    w.enter('scripted');

    await w.sees(/› Say hello\n\nHello there.*compatible\/scripted · guarded/s);
    expect(w.requests.at(-1).headers.authorization).toBe(`Bearer ${key}`);
    expect(w.all()).not.toContain(key);
    expect(w.has('../home/.waymark/history')).toBe(false);
  });
});

describe('the history', () => {
  function stored() {
    const env = { WAYMARK_HOME: scratch(), DEPLOY_TOKEN: 'h4Xq81LmZp03vB' };
    const history = new History(env, '/project');
    history.add('first');
    const folder = join(env.WAYMARK_HOME, 'history');
    return { history, path: join(folder, readdirSync(folder)[0]) };
  }

  test('is private, bounded and holds no secret', () => {
    const { history, path } = stored();
    for (let n = 0; n < 120; n++) history.add(`message ${n}`);
    history.add('x'.repeat(10_001));
    history.add('use h4Xq81LmZp03vB or sk-abcdefghij0123456789');

    expect(history.read()).toHaveLength(100);
    expect(history.read().slice(-2)).toEqual([
      'message 119',
      'use [secret:DEPLOY_TOKEN] or [secret]',
    ]);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test('of a newer Waymark is left as it is, and a broken one starts over', () => {
    const { history, path } = stored();
    writeFileSync(path, '{"version":2}');
    history.add('second');
    expect(readFileSync(path, 'utf8')).toBe('{"version":2}');

    writeFileSync(path, '{"vers');
    history.add('third');
    expect(history.read()).toEqual(['third']);
  });
});
