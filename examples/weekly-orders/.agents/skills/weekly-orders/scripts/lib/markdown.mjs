const RULE = /^\|[-:| ]+$/;

export function writeTable([head, ...rows]) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

/** Splits a document into `tables`, lists of `{ line, cells }`, and `prose`, `{ line, text }`. */
export function readMarkdown(document) {
  const lines = document.split('\n').map((text) => text.trim());
  const tables = [];
  const prose = [];
  for (const [index, text] of lines.entries()) {
    const line = index + 1;
    if (!text.startsWith('|')) prose.push({ line, text });
    else if (!lines[index - 1]?.startsWith('|')) tables.push([{ line, cells: cellsOf(text) }]);
    else if (!RULE.test(text) || tables.at(-1)[0].line !== index) {
      tables.at(-1).push({ line, cells: cellsOf(text) });
    }
  }
  return { tables, prose };
}

function cellsOf(row) {
  const cells = row.replace(/^\||(?<!\\)\|$/g, '').split(/(?<!\\)\|/);
  return cells.map((cell) =>
    cell
      .trim()
      .replaceAll('\\|', '|')
      .replace(/^(\*\*|`)(.+)\1$/, '$2'),
  );
}
