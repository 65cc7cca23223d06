import { distance } from 'fastest-levenshtein';

/** The candidate that a mistyped word most likely meant. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = simplify(word);
  const scored = candidates.map((candidate) => {
    const meant = simplify(candidate);
    const isPart = typed.length > 2 && (meant.includes(typed) || typed.includes(meant));
    return { candidate, score: distance(typed, meant) / (isPart ? 3 : 1) };
  });
  return scored.toSorted((a, b) => a.score - b.score)[0]?.candidate;
}

function simplify(word: string): string {
  return word.toLowerCase().replace(/[-_ ]/g, '');
}
