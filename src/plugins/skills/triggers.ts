import type { Evidence, Touch } from '../../api.ts';
import { matchBroadly, type PathTest } from '../../machinery/globs.ts';
import type { Skill, Triggers } from './skill.ts';

/** What is compared as whole words. Chinese has no spaces, and matches anywhere. */
const SPACED_LETTER = /[\w\u00c0-\u052f]/;

/** When one skill is loaded without being asked for. */
export class Rule {
  readonly skill: Skill;
  readonly #words: readonly string[];
  readonly #endings: readonly string[];
  readonly #globs: readonly string[];
  #isCovered: PathTest | undefined;

  constructor(skill: Skill, sets: readonly Triggers[]) {
    const all = (key: keyof Triggers): string[] => sets.flatMap((set) => set[key] ?? []);
    this.skill = skill;
    this.#words = all('words').map(plain);
    this.#endings = all('outputs').map((type) => plain(type).replace(/^\*?\./, ''));
    this.#globs = all('paths');
  }

  /** `task` has been through `plain`. */
  firesOnTask(task: string, evidence: readonly Evidence[]): boolean {
    return (
      [...this.#words, ...this.#endings].some((phrase) => mentions(task, phrase)) ||
      evidence.some((one) => this.#isOutput(outputOf(one)))
    );
  }

  firesOnTouch({ kind, target }: Touch, root: string): boolean {
    if (kind === 'write' && this.#isOutput(target)) return true;
    if ((kind !== 'read' && kind !== 'write') || this.#globs.length === 0) return false;
    this.#isCovered ??= matchBroadly(this.#globs, root);
    return this.#isCovered(target);
  }

  #isOutput(path: string): boolean {
    return this.#endings.some((ending) => path.toLowerCase().endsWith(`.${ending}`));
  }
}

export function plain(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
}

function outputOf(evidence: Evidence): string {
  if (evidence.kind === 'file') return evidence.subject;
  return 'of' in evidence ? (evidence.of ?? '') : '';
}

function mentions(text: string, phrase: string): boolean {
  const isInWord = (at: number): boolean =>
    SPACED_LETTER.test(text.charAt(at - 1)) && SPACED_LETTER.test(text.charAt(at));
  if (phrase === '') return false;
  for (let at = text.indexOf(phrase); at !== -1; at = text.indexOf(phrase, at + 1)) {
    if (!isInWord(at) && !isInWord(at + phrase.length)) return true;
  }
  return false;
}
