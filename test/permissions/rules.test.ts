import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { literally, matches, overlap, piecesOf } from '../../src/plugins/permissions/wildcards.ts';
import { guardOf, lines, verdictOf } from './guard.ts';

const SEEDED = { seed: 7, numRuns: 300 };

const PUSHES = lines`
  git push
  ls && git push origin main
  ls⏎git   push
  ls | git push &
  echo $(git push) 
  echo "\`git push\`"
  echo \${a:-$(git push)}
  cat <<EOF⏎$(git push)⏎EOF
  [[ -n $(git push) ]]
  echo $((1 + $(git push)))
  a=($(git push))
  diff <(git push) a
  (git push)
  f() { git push; }; f
  case a in a) git push;; esac
  bash -lc 'git push'
  bash -o pipefail -c "sh -c 'git push'"
  eval git push
  echo 'git push' | sh
  sh <<< 'git push'
  sh <<'EOF'⏎git push⏎EOF
  trap 'git push' EXIT
  env -i -u A B=1 git push
  env -S 'git push'
  ls | xargs -n1 git push
  find . -exec git push \;
  sudo -u a timeout -s KILL 5 nice -n 3 nohup command git push
  time exec git push
  /usr/bin/git push
  "g"'it' p\ush
  $'\x67it' push
  {git,push}
  git pu\⏎sh
  A=1 git push > /dev/null
  > out git push
  git -C src -c a=b --no-pager push
  G="git push"; $G
  uv run git push`;

const COULD_PUSH = lines`
  $CMD args
  $(which git) push
  git $VERB
  git pu*
  /usr/bin/gi? push
  echo push | xargs git
  eval "$X"
  cat script | sh
  git -c alias.p=push p
  V=status; for V in push; do git $V; done
  V=status; read V; git $V
  false && V=status; git $V push`;

describe('a rule about commands', () => {
  test.for(['bash(git push*)', 'Bash(git push:*)', 'bash(git push *)'])(
    '%s denies each way to write it',
    async (rule) => {
      const rules = { deny: [rule], ask: [rule], allow: ['bash'] };
      const { misjudged } = await guardOf({ rules });
      expect.soft(await misjudged('deny', PUSHES)).toEqual([]);
      expect.soft(await misjudged('ask', COULD_PUSH)).toEqual([]);
      const others = [
        'echo git push',
        'git commit -m "git push"',
        'git add $X',
        '"$V/bin/python" a',
      ];
      expect.soft(await misjudged('allow', others)).toEqual([]);

      const auto = await guardOf({ rules, autonomy: 'auto' });
      expect(await auto.misjudged('deny', [...PUSHES, ...COULD_PUSH])).toEqual([]);
    },
  );

  test('finds an option wherever it stands', async () => {
    const { misjudged } = await guardOf({ rules: { deny: ['bash(git push --force*)'] } });
    expect(await misjudged('deny', ['git push origin main --force'])).toEqual([]);
    expect(await misjudged('ask outside', ['git push origin main'])).toEqual([]);
  });

  test('ask beats allow, also in auto, and its answer is not remembered', async () => {
    const rules = { ask: ['bash(git push*)'], allow: ['bash(git *)'] };
    const { bash } = await guardOf({ rules, autonomy: 'auto' });
    const ruling = await bash('git push');
    expect([verdictOf(ruling), ruling.always]).toEqual(['ask outside', undefined]);
    expect(verdictOf(await bash('$CMD'))).toBe('ask');
    expect(verdictOf(await bash('git push; sudo ls'))).toBe('deny');
  });

  test('allow covers only the parts that it matches', async () => {
    const rules = { allow: ['bash(git push*)', 'bash(echo *)', 'bash(rm -r build)', 'bash(cp *)'] };
    const covered = ['git push', 'cd src && timeout 9 git push origin 2>&1 | tail -3', 'cp a ../b'];
    const uncovered = lines`
      git push && npm test
      git push $(./x)
      git push; cat $X
      GIT_SSH_COMMAND=x git push
      env GIT_SSH_COMMAND=x sh -c 'git push'
      PATH=.; git push
      https_proxy=x; git push
      ./git push
      git -c core.sshCommand=x push
      sudo git push
      echo a > ~/.bashrc
      cd ~ && rm -r build
      cp a .git/hooks/pre-push`;
    const guarded = await guardOf({ rules });
    expect(await guarded.misjudged('allow outside', covered)).toEqual([]);
    expect(await guarded.misjudged('ask outside', uncovered)).toEqual([]);
    const auto = await guardOf({ rules, autonomy: 'auto' });
    expect(await auto.misjudged('allow outside', covered)).toEqual([]);
    expect(await auto.misjudged('deny', uncovered)).toEqual([]);
  });

  test.for([
    ['rm -f *.o', 'rm -f a.c b.o'],
    ['make a:*', 'make a:b'],
    ['git push origin a', 'git push origin a --force'],
    ['cd src && git push', 'git push'],
    ['echo "a\\*" > ../x', 'echo "a\\b" > ../x'],
    ['touch a\ntouch (b', 'touch a'],
  ])('what is remembered for %j does not cover %j', async ([seen, other]) => {
    const { always } = await (await guardOf({ autonomy: 'step' })).bash(seen);
    const { bash } = await guardOf({ autonomy: 'step', rules: { allow: always.allow } });
    expect((await bash(seen)).decision).toBe('allow');
    expect((await bash(other)).decision).toBe('ask');
  });
});

describe('a rule about paths', () => {
  const files = { 'secrets/key': '', 'src/.env': '' };
  const rules = {
    deny: ['read(secrets/**)', 'Read(.env)', 'edit(vendor/**)'],
    ask: ['read(*.csv)'],
  };

  test('is ruled on without a promise for reads, and governs write and edit alike', async () => {
    const { read, write, attempt, workspace } = await guardOf({ rules, files });
    const at = (path) => join(workspace, path);
    const reads = ['secrets/key', 'src/.env', 'a/b.csv', 'src/secrets/a'];
    expect(reads.map((path) => read(at(path)).decision)).toEqual(['deny', 'deny', 'ask', 'allow']);
    expect(attempt('grep', 'read', at('secrets'), 'read-only').decision).toBe('deny');
    expect((await write(at('vendor/a'))).decision).toBe('deny');
    expect((await write(at('secrets/key'), 'edit')).decision).toBe('deny');
  });

  test('applies to the paths that a command names', async () => {
    const { misjudged, workspace } = await guardOf({ rules, files });
    symlinkSync('secrets', join(workspace, 'link'));
    const denied = lines`
      cat secrets/key
      cat src/../secrets/key
      cat link/key
      cat sec*/k?y
      cd secrets && cat key
      wc < secrets/key
      grep -r a secrets
      node --env-file=src/.env a.js
      git show HEAD:secrets/key
      echo a > vendor/a
      rm -r vendor
      sed -i s/a/b/ vendor/a`;
    expect(await misjudged('deny', denied)).toEqual([]);
    const allowed = ['echo .env >> .gitignore', 'grep secrets src/a.js', 'cat vendor/a'];
    expect(await misjudged('allow', allowed)).toEqual([]);
  });
});

describe('other tools', () => {
  test.for([
    ['step', ['allow', 'ask', 'ask', 'ask a.example']],
    ['guarded', ['allow', 'allow', 'ask', 'ask a.example']],
    ['auto', ['allow', 'allow', 'allow', 'deny']],
  ])('in %s', async ([autonomy, expected]) => {
    const { attempt } = await guardOf({ autonomy });
    const rulings = await Promise.all([
      attempt('look', 'read', 'tool:look', 'read-only'),
      attempt('save', 'send', 'tool:save', 'write'),
      attempt('pay', 'send', 'tool:pay', 'dangerous'),
      attempt('web_fetch', 'send', 'https://a.example/x', 'read-only'),
    ]);
    expect(rulings.map(verdictOf)).toEqual(expected);
  });

  test('are named by rules, singly or by server', async () => {
    const rules = { deny: ['mcp__db', 'WebFetch(domain:a.example)'], allow: ['pay'] };
    const { attempt } = await guardOf({ rules });
    const decision = async (tool, target = `tool:${tool}`) =>
      (await attempt(tool, 'send', target, 'dangerous')).decision;
    expect(await decision('mcp__db__Drop')).toBe('deny');
    expect(await decision('mcp__dbx__drop')).toBe('ask');
    expect(await decision('web_fetch', 'https://A.example/x')).toBe('deny');
    expect(await decision('pay')).toBe('allow');
  });

  test("no rule or boundary opens Waymark's home", async () => {
    const open = { rules: { allow: ['write(/**)'] }, boundaries: { write: ['/**'] } };
    const { write, read, home, outputs } = await guardOf(open);
    expect(await write(join(home, 'config.yaml'))).toMatchObject({
      decision: 'ask',
      always: undefined,
    });
    expect(read(join(home, 'config.yaml')).decision).toBe('deny');
    expect(read(join(outputs, '1.log')).decision).toBe('allow');
    expect(read('/proc/1/task/1/environ').decision).toBe('deny');
  });
});

describe('properties', () => {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const disguise = fc.constantFrom(
    (inner) => `ls && ${inner}`,
    (inner) => `${inner}\nls`,
    (inner) => `echo "$( ${inner} )"`,
    (inner) => `cat <( ${inner} )`,
    (inner) => `if true; then ${inner}; fi`,
    (inner) => `f() { ${inner}; }`,
    (inner) => `env A=1 bash -c ${quote(inner)}`,
    (inner) => `ls | xargs sh -c ${quote(inner)}`,
    (inner) => `eval ${quote(inner)}`,
    (inner) => `echo ${quote(inner)} | sh`,
  );
  const disguised = (command) =>
    fc
      .array(disguise, { maxLength: 4 })
      .map((all) => all.reduce((text, wrap) => wrap(text), command));

  test('no nesting gets a denied command through, or makes a write a read', async () => {
    const rules = { deny: ['bash(make clean*)'], allow: ['bash'] };
    const auto = await guardOf({ autonomy: 'auto', rules });
    const step = await guardOf({ autonomy: 'step' });
    const property = fc.asyncProperty(disguised('make clean'), async (line) => {
      expect((await auto.bash(line)).decision).toBe('deny');
      expect((await step.bash(line)).decision).toBe('ask');
    });
    await fc.assert(property, SEEDED);
  });

  test('any text gets a ruling, and auto never leaves the sandbox or asks unbidden', async () => {
    const { bash } = await guardOf({ autonomy: 'auto' });
    const words = 'git rm cp ln cd sh -c env xargs find -exec curl npm i tar sed eval .. ~ $x 路径';
    const marks = `* [ {a,b} " ' \` $( ) | ; \n > <<E \\ \0 '' http:// a=`;
    const token = fc.constantFrom(...`${words} ${marks}`.split(' '));
    const line = fc.oneof(
      fc.string(),
      fc.array(token).map((tokens) => tokens.join(' ')),
    );
    const property = fc.asyncProperty(line, async (text) => {
      expect(['allow', 'deny']).toContain(verdictOf(await bash(text)));
    });
    await fc.assert(property, { ...SEEDED, numRuns: 2000 });
  });

  test('a literal pattern matches its text alone, and patterns with a common text overlap', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', '*', '\\'), maxLength: 5 });
    const property = fc.asyncProperty(text, text, text, async (one, other, sample) => {
      expect(matches(piecesOf(literally(one)), other)).toBe(one === other);
      const [first, second] = [piecesOf(one), piecesOf(other)];
      if (matches(first, sample) && matches(second, sample))
        expect(overlap(first, second)).toBe(true);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 3000 });
  });
});
