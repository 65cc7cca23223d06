const BEFORE = 3;
const AFTER = 12;
const TAIL = 20;
const MOST_KEPT = 200;

/** How test runners, compilers and package managers report a failure. */
const FAILURE =
  /^\s*(?:not ok\b|[✖✗×●] |E {3}|--- FAIL|Traceback \(|panic:|\d+\) \S)|\bFAIL(?:ED|URE)?\b|\bERR(?:OR\b|!)|\b(?:[Ee]rror|fatal)(?:\[\w+\]| [A-Z]+\d+)?:|\w(?:Error|Exception)(?::| \[)|panicked at|\d:\d+ +error |command not found|Segmentation fault|\bKilled\b|\*\*\* /;
/** A passing test may have "error" in its name. */
const PASS = /^\s*(?:ok\b|[✔✓√] |PASS\b|--- PASS|# Subtest)|\bPASSED\b|\.\.\. ok$/;

/** Keeps, of any number of lines, the first and the last failures with their context, and the end. */
export class Excerpt {
  #first = [];
  #last = [];
  #tail = [];
  #owed = 0;
  #keptUpTo = 0;

  add(line) {
    if (!line.text.trim()) return;
    if (FAILURE.test(line.text) && !PASS.test(line.text)) {
      for (const earlier of this.#tail.slice(-BEFORE)) this.#keep(earlier);
      this.#owed = AFTER + 1;
    }
    if (this.#owed-- > 0) this.#keep(line);
    this.#tail.push(line);
    if (this.#tail.length > TAIL) this.#tail.shift();
  }

  #keep(line) {
    if (line.number <= this.#keptUpTo) return;
    this.#keptUpTo = line.number;
    (this.#first.length < MOST_KEPT ? this.#first : this.#last).push(line);
    if (this.#last.length > MOST_KEPT) this.#last.shift();
  }

  /** Numbered lines, of at most `room` characters in all. */
  render(room) {
    const failures = [...this.#first, ...this.#last];
    const chosen = new Set();
    let used = 0;
    const take = (lines, share) => {
      for (const line of lines.filter((each) => !chosen.has(each))) {
        const size = numbered(line).length + '\n…\n'.length;
        if (used + size > room * share) return;
        used += size;
        chosen.add(line);
      }
    };
    take(this.#tail.toReversed(), 0.3);
    take(failures, 0.7);
    take(failures.toReversed(), 1);
    take(this.#tail.toReversed(), 1);
    return withGaps([...chosen].sort((a, b) => a.number - b.number));
  }
}

export const numbered = ({ number, text }) => `${number}  ${text}`;

/** The jump in the numbers shows a small gap, which is mostly empty lines. */
function withGaps(lines) {
  const isAfterGap = (line, index) => index > 0 && line.number - lines[index - 1].number > 3;
  return lines
    .map((line, index) => (isAfterGap(line, index) ? '…\n' : '') + numbered(line))
    .join('\n');
}
