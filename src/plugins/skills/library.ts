/** The skills in a run, and the three ways to one: the model's choice, `/name` and a rule. */

import {
  type CallContext,
  messageOf,
  type RunContext,
  type Section,
  ToolError,
  type Touch,
} from '../../api.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { Catalog } from './catalog.ts';
import { hintOf, lineOf, overviewOf } from './overview.ts';
import type { Shelf, Skill, SkillsOptions } from './skill.ts';
import { callOf, checkCall } from './slash.ts';
import {
  awaitedBy,
  isDue,
  noteAbsent,
  noteWrites,
  OUTSET,
  type Outset,
  objectionToOldFile,
} from './standing.ts';
import { plain, Rule } from './triggers.ts';

export interface SkillInput {
  readonly name?: string;
  readonly query?: string;
}

const NEEDS_HINTS = 'skills.hints';
const MOST_MATCHES = 8;
const MOST_HINTED = 5;
/** So that a rule which many skills share can't flood the window. */
const MOST_TRIGGERED = 5;

const APPLIES_NOW =
  'Not done yet: a skill now applies. See that your work meets it, then answer again.';

export class Library {
  readonly #options: SkillsOptions;
  /** As it was when this process took up the run. */
  readonly #catalog: Catalog;
  readonly #reread: () => Promise<Catalog>;
  readonly #rules: readonly Rule[];
  readonly #withEvidence: readonly Skill[];
  #turn: Promise<unknown> = Promise.resolve();

  private constructor(options: SkillsOptions, catalog: Catalog, reread: () => Promise<Catalog>) {
    this.#options = options;
    this.#catalog = catalog;
    this.#reread = reread;
    this.#withEvidence = catalog.skills.filter(({ evidence }) => evidence);
    this.#rules = rulesOf(catalog, options);
  }

  static async open(options: SkillsOptions, shelves: () => Shelf[]): Promise<Library> {
    const read = (): Promise<Catalog> => Catalog.read(shelves(), options.layout.home);
    return new Library(options, await read(), read);
  }

  async sections(run: RunContext): Promise<Section[]> {
    const paths = this.#withEvidence.map(({ path }) => path);
    if (!run.recall(OUTSET)) await run.record(OUTSET, { at: Date.now(), paths } satisfies Outset);
    const offered = this.#catalog.skills.filter(({ onlyFor }) => onlyFor !== 'user');
    const { text, describesAll } = overviewOf(offered, run.window, (one) => isOffered(one, run));
    if (!describesAll) await run.record(NEEDS_HINTS, true);
    return text === '' ? [] : [{ kind: 'skills', label: 'skill index', text }];
  }

  async check(words: string): Promise<void> {
    const { names, called } = await this.#options.othersFor(words);
    if (called === undefined) checkCall(words, this.#catalog, names);
  }

  async read(words: string, run: RunContext): Promise<void> {
    if (words.startsWith('/') && (await this.#options.othersFor(words)).called) return;
    const { skill: called, input } = callOf(words, this.#catalog);
    if (called) await this.#tell(called, run, input);

    const task = this.#rules.length > 0 ? plain(words) : '';
    await this.#fire((rule) => rule.firesOnTask(task, run.contract.evidence), run);
    if (called || !run.recall(NEEDS_HINTS)) return;
    // A hint is a courtesy: it is worth neither a slow start nor a failed run.
    const matches = (await this.#catalog.search(words, 'hasty').catch(() => [])).values();
    const fresh = matches.filter((one) => !loaderOf(one, run) && isOffered(one, run));
    const hint = hintOf(fresh.take(MOST_HINTED).toArray(), run.window);
    if (hint !== '') await run.note('skill', hint, 'matches');
  }

  async afterCall(touches: readonly Touch[], hasWorked: boolean, run: RunContext): Promise<void> {
    if (hasWorked) await noteWrites(this.#withEvidence, touches, run);
    await this.#fire(touchedBy(touches, run), run);
  }

  /** Brings in the evidence that waited for trust, or for its skill's file. */
  async adoptAwaited(run: RunContext): Promise<void> {
    for (const skill of this.#withEvidence) {
      const awaited = awaitedBy(skill.path, run) ?? 'nothing';
      if (awaited === 'nothing' || !isDue(skill, run)) continue;
      const isTrusted = await this.#isTrusted(skill);
      if (awaited === 'trust' && !isTrusted) continue;
      const { adoptEvidence } = await import('./evidence.ts');
      await adoptEvidence(skill, isTrusted, run);
    }
  }

  /** What commands wrote is looked at only here, so that no step waits for a snapshot. */
  async audit(run: RunContext): Promise<string | undefined> {
    const known = run.contract.evidence.length;
    const changes = run.epoch > 0 && this.#rules.length > 0 ? await run.changes() : [];
    const written = changes
      .filter(({ by, after }) => by === 'run' && after !== undefined)
      .map(({ path }): Touch => ({ kind: 'write', target: resolvePath(run.root, path) }));
    const hasLoaded = await this.#fire(touchedBy(written, run), run);
    await this.adoptAwaited(run);
    await noteAbsent(this.#withEvidence, run);
    if (hasLoaded || run.contract.evidence.length > known) return APPLIES_NOW;
    return this.#withEvidence.map((skill) => objectionToOldFile(skill, run)).find(Boolean);
  }

  /** Calls take turns: they come in parallel, and each may change the contract. */
  answer(input: SkillInput, run: CallContext): Promise<string> {
    const answer = this.#turn.then(() => this.#answer(input, run));
    this.#turn = answer.catch(() => undefined);
    return answer;
  }

  async #answer({ name = '', query = '' }: SkillInput, run: CallContext): Promise<string> {
    const wanted = name.trim().replace(/^\//, '');
    const catalog = this.#catalog.named(wanted) ? this.#catalog : await this.#reread();
    const skill = catalog.named(wanted);
    if (!skill && wanted.toLowerCase() === 'waymark')
      return (await import('./waymark.md?raw')).default;
    if (!skill) return matchesFor(wanted, query, catalog, run);

    // The same call is made again after a crash, and its first result was never seen.
    const loader = loaderOf(skill, run) ?? run.call;
    if (loader !== run.call) return `The skill "${skill.name}" is loaded already. Follow it.`;
    if (skill.onlyFor === 'user') {
      throw new ToolError('permission_denied', `Only the user can call for /${skill.name}.`, {
        suggestion: 'Go on without it, or tell the user.',
      });
    }
    const text = await this.#load(skill, run);
    await run.record(keyOf(skill), run.call);
    return text;
  }

  /** Returns whether a skill was loaded. */
  async #fire(fires: (rule: Rule) => boolean, run: RunContext): Promise<boolean> {
    const due = this.#rules.filter((rule) => !loaderOf(rule.skill, run) && fires(rule));
    for (const { skill } of due.slice(0, MOST_TRIGGERED)) {
      try {
        await this.#tell(skill, run);
      } catch (error) {
        await run.caveat(
          keyOf(skill),
          `The skill ${skill.name} was not loaded: ${messageOf(error)}`,
        );
      }
    }
    const text = `Rules called for ${due.length} skills at once. Only ${MOST_TRIGGERED} were loaded.`;
    if (due.length > MOST_TRIGGERED) await run.caveat('skills.crowd', text);
    return due.some(({ skill }) => loaderOf(skill, run));
  }

  async #tell(skill: Skill, run: RunContext, input?: string): Promise<void> {
    await run.note('skill', await this.#load(skill, run, input), skill.name);
    await run.record(keyOf(skill), 'note');
  }

  async #load(skill: Skill, run: RunContext, input?: string): Promise<string> {
    const { load } = await import('./load.ts');
    const text = await load(skill, { input, isTrusted: await this.#isTrusted(skill) }, run);
    await run.caveat(keyOf(skill));
    return text;
  }

  async #isTrusted({ isOwn }: Skill): Promise<boolean> {
    return isOwn || this.#options.isTrusted();
  }
}

function touchedBy(touches: readonly Touch[], { root }: RunContext): (rule: Rule) => boolean {
  return (rule) => touches.some((touch) => rule.firesOnTouch(touch, root));
}

/** A skill that only the user may call for follows config's rules, and not its own. */
function rulesOf(catalog: Catalog, { triggers }: SkillsOptions): Rule[] {
  const configured = new Map(
    Object.entries(triggers).map(([name, set]) => [catalog.named(name), set]),
  );
  return catalog.skills.flatMap((skill) => {
    const own = skill.onlyFor === 'user' ? undefined : skill.triggers;
    const given = configured.get(skill);
    return own || given ? new Rule(skill, [own ?? {}, given ?? {}]) : [];
  });
}

async function matchesFor(
  name: string,
  query: string,
  catalog: Catalog,
  run: RunContext,
): Promise<string> {
  const meant = name === '' ? undefined : catalog.nearest(name, 'model');
  const asked = `${name} ${query}`.trim();
  const found = asked === '' ? catalog.skills : await catalog.search(asked);
  const matches = [...new Set(meant ? [...found.slice(0, MOST_MATCHES - 1), meant] : found)];
  const lines = matches
    .values()
    .filter((skill) => isOffered(skill, run))
    .take(MOST_MATCHES)
    .map((skill) => lineOf(skill, 300))
    .toArray();
  const none = catalog.skills.length > 0 ? 'No skill matches.' : 'No skills are installed.';
  const result = lines.length > 0 ? ['The nearest skills:', ...lines].join('\n') : none;
  if (name === '') return result;
  throw new ToolError('not_found', `There is no skill "${name.slice(0, 80)}". ${result}`, {
    suggestion: 'Load one that fits by its name, or go on without a skill.',
  });
}

/** A project's SKILL.md may be a link to any file of the user's. */
function isOffered({ onlyFor, path }: Skill, run: RunContext): boolean {
  return onlyFor !== 'user' && run.mayRead(resolvePath(run.cwd, path));
}

function keyOf({ name }: Skill): string {
  return `skills.loaded ${name}`;
}

/** The call that loaded a skill, or `note`. Undefined where it is not loaded. */
function loaderOf(skill: Skill, run: RunContext): string | undefined {
  return run.recall(keyOf(skill)) as string | undefined;
}
