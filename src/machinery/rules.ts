/** A permission rule: `TOOL`, or `TOOL(PATTERN)`. */
export interface Rule {
  readonly tool: string;
  readonly pattern?: string;
}

export interface Rules {
  readonly allow: readonly string[];
  readonly ask: readonly string[];
  readonly deny: readonly string[];
}

/** Undefined for text that is no rule. The tool's name is lower-cased: `Bash` means `bash`. */
export function parseRule(text: string): Rule | undefined {
  const [, tool, pattern] = /^([\w\u3400-\u9fff*.-]+)\s*(?:\((.+)\))?$/s.exec(text.trim()) ?? [];
  return tool === undefined ? undefined : { tool: tool.toLowerCase(), pattern: pattern?.trim() };
}

/** The patterns of the rules about these tools. A rule without one covers everything. */
export function patternsOf(rules: readonly string[], tools: readonly string[]): string[] {
  return rules
    .flatMap((text) => parseRule(text) ?? [])
    .filter(({ tool }) => tools.includes(tool))
    .map(({ pattern }) => pattern ?? '**');
}
