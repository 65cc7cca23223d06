import { isAbsolute } from 'node:path';
import { portableName } from '../../api.ts';
import { matchBroadly, matchExactly, type PathTest } from '../../machinery/globs.ts';
import { parseRule, type Rules } from '../../machinery/rules.ts';
import type { Rulebook, RuleList } from './policy.ts';
import { matches, overlap, type Pieces, piecesOf, UNKNOWN } from './wildcards.ts';

interface Compiled {
  readonly text: string;
  readonly names: readonly Pieces[];
  /** Absent where the rule is about the whole tool. */
  readonly patterns?: readonly Pieces[];
  readonly coversPath: PathTest;
}

/** A rule that grants is read narrowly, and one that restricts is read broadly. */
type Reading = 'narrow' | 'broad';

export function openRulebook(rules: Rules, root: string): Rulebook {
  return {
    allow: listOf(rules.allow, root, 'narrow'),
    ask: listOf(rules.ask, root, 'broad'),
    deny: listOf(rules.deny, root, 'broad'),
  };
}

function listOf(texts: readonly string[], root: string, reading: Reading): RuleList {
  const rules = texts.flatMap((text) => compile(text, root, reading) ?? []);
  const byTool = new Map<string, Compiled[]>();
  const about = (tool: string): Compiled[] => {
    const isAbout = (name: Pieces): boolean =>
      [tool, portableName(tool)].some((spelling) => matches(name, canonicalName(spelling)));
    const found = byTool.get(tool) ?? rules.filter(({ names }) => names.some(isAbout));
    byTool.set(tool, found);
    return found;
  };
  const first = (tool: string, test: (pattern: Pieces) => boolean): string | undefined =>
    about(tool).find(({ patterns }) => patterns?.some(test) ?? true)?.text;

  return {
    forTool: (tool, target) =>
      first(tool, (pattern) => spellingsOf(target).some((text) => matches(pattern, text))),
    forPath: (tool, path) =>
      isAbsolute(path) ? about(tool).find((rule) => rule.coversPath(path))?.text : undefined,
    forCommand: (tool, command) => first(tool, (pattern) => matches(pattern, command)),
    forLine: (tool, line) => first(tool, (pattern) => pattern.length === 1 && pattern[0] === line),
    couldMatch: (command) => first('bash', (pattern) => couldHide(command, pattern)),
    mentions: (tool) => about(tool).length > 0,
  };
}

function compile(text: string, root: string, reading: Reading): Compiled | undefined {
  const rule = parseRule(text);
  if (!rule) return undefined;
  const name = canonicalName(rule.tool);
  // The name of an MCP server stands for all of its tools.
  const names = /^mcp__(?!.*__)/.test(name) ? [name, `${name}__*`] : [name];
  const match = reading === 'narrow' ? matchExactly : matchBroadly;
  let pathTest: PathTest | undefined;
  return {
    text,
    names: names.map(piecesOf),
    patterns: rule.pattern === undefined ? undefined : variantsOf(rule.pattern, reading),
    coversPath: (path) => (pathTest ??= match([rule.pattern ?? '**'], root))(path),
  };
}

/** `write` and `edit` are one for rules, and Claude Code's `WebFetch` is `web_fetch`. */
function canonicalName(tool: string): string {
  const name = tool.toLowerCase();
  if (name === 'edit') return 'write';
  return name === 'webfetch' ? 'web_fetch' : name;
}

/** `git push *` and Claude Code's `git push:*` also match `git push` alone. */
function variantsOf(pattern: string, reading: Reading): Pieces[] {
  const stem = pattern.slice(0, -2);
  if (pattern.endsWith(' *')) return [stem, pattern].map(piecesOf);
  if (!pattern.endsWith(':*')) return [piecesOf(pattern)];
  return (reading === 'broad' ? [`${stem}*`] : [stem, `${stem} *`, pattern]).map(piecesOf);
}

function spellingsOf(target: string | undefined): string[] {
  if (target === undefined) return [];
  const host = URL.parse(target)?.hostname.replace(/\.$/, '');
  return host ? [target, host, `domain:${host}`] : [target];
}

function couldHide(command: string, pattern: Pieces): boolean {
  // Any variable could hold what `*secret*` looks for. That alone is no ground to stop `echo $x`.
  if (pattern[0] === '' && !command.startsWith(UNKNOWN)) return false;
  const ifEmpty = command.replaceAll(` ${UNKNOWN}`, '');
  return overlap(pattern, command.split(UNKNOWN)) || matches(pattern, ifEmpty);
}
