/** The skills in a run, and the three ways to one: the model's choice, `/name` and a rule. */

import { existsSync } from 'node:fs';
import {
  type CallContext,
  InputError,
  messageOf,
  type RunContext,
  type Section,
  ToolError,
  type Touch,
} from '../../api.ts';
import { resolvePath } from '../../machinery/paths.ts';
import { Catalog } from './catalog.ts';
import type { Outset } from './evidence.ts';
import { hintOf, lineOf, overviewOf } from './overview.ts';
import type { Shelf, Skill, SkillsOptions } from './skill.ts';
import { plain, Rule } from './triggers.ts';

export interface SkillInput {
  readonly name?: string;
  readonly query?: string;
}

const OUTSET = 'skills.outset';
const NEEDS_HINTS = 'skills.hints';
const MOST_MATCHES = 8;
const MOST_HINTED = 5;
/** So that a rule which many skills share can't flood the window. */
const MOST_TRIGGERED = 5;

const SLASH = /^\/(\S+)\s*(.*)$/s;

export class Library {
  readonly #options: SkillsOptions;
  /** As it was when this process took up the run. */
  readonly #catalog: Catalog;
  readonly #reread: () => Promise<Catalog>;
  readonly #rules: readonly Rule[];
  #turn: Promise<unknown> = Promise.resolve();

  private constructor(options: SkillsOptions, catalog: Catalog, reread: () => Promise<Catalog>) {
    this.#options = options;
    this.#catalog = catalog;
    this.#reread = reread;
    this.#rules = rulesOf(catalog, options);
  }

  static async open(options: SkillsOptions, shelves: () => Shelf[]): Promise<Library> {
    const read = (): Promise<Catalog> => Catalog.read(shelves(), options.layout.home);
    return new Library(options, await read(), read);
  }

  async sections(run: RunContext): Promise<Section[]> {
    const paths = this.#catalog.skills.filter(({ evidence }) => evidence).map(({ path }) => path);
    if (!run.recall(OUTSET)) await run.record(OUTSET, { at: Date.now(), paths } satisfies Outset);
    const offered = this.#catalog.skills.filter(({ onlyFor }) => onlyFor !== 'user');
    const { text, describesAll } = overviewOf(offered, run.window, (one) => isOffered(one, run));
    if (!describesAll) await run.record(NEEDS_HINTS, true);
    return text === '' ? [] : [{ kind: 'skills', label: 'skill index', text }];
  }

  check(words: string): void {
    const [, name = ''] = SLASH.exec(words) ?? [];
    const skill = this.#catalog.named(name);
    if (skill?.onlyFor === 'model') {
      throw new InputError(
        `Only the model loads /${name}: ${skill.path} sets user-invocable: false.`,
      );
    }
    if (skill || !looksLikeName(name)) return;
    const meant = this.#catalog.nearest(name, 'user');
    const guess = meant ? ` Did you mean /${meant.name}?` : '';
    throw new InputError(
      `There is no skill or command /${name}.${guess} \`waymark skills\` lists them, with any problem. ` +
        'If this is a plain task, begin it with another word.',
    );
  }

  async read(words: string, run: RunContext): Promise<void> {
    const [, name = '', input = ''] = SLASH.exec(words) ?? [];
    const called = this.#catalog.named(name);
    if (called) await this.#tell(called, run, input.trim());

    const task = this.#rules.length > 0 ? plain(words) : '';
    await this.#fire((rule) => rule.firesOnTask(task, run.contract.evidence), run);
    if (called || !run.recall(NEEDS_HINTS)) return;
    // A hint is a courtesy: it is worth neither a slow start nor a failed run.
    const matches = (await this.#catalog.search(words, 'hasty').catch(() => [])).values();
    const fresh = matches.filter((one) => !loaderOf(one, run) && isOffered(one, run));
    const hint = hintOf(fresh.take(MOST_HINTED).toArray(), run.window);
    if (hint !== '') await run.note('skill', hint, 'matches');
  }

  afterCall(touches: readonly Touch[], run: RunContext): Promise<void> {
    return this.#fire((rule) => touches.some((touch) => rule.firesOnTouch(touch, run.root)), run);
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

  async #fire(fires: (rule: Rule) => boolean, run: RunContext): Promise<void> {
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
    if (due.length <= MOST_TRIGGERED) return;
    const text = `Rules called for ${due.length} skills at once. Only ${MOST_TRIGGERED} were loaded.`;
    await run.caveat('skills.crowd', text);
  }

  async #tell(skill: Skill, run: RunContext, input?: string): Promise<void> {
    await run.note('skill', await this.#load(skill, run, input), skill.name);
    await run.record(keyOf(skill), 'note');
  }

  async #load(skill: Skill, run: RunContext, input?: string): Promise<string> {
    const { load } = await import('./load.ts');
    const isTrusted = skill.isOwn || (await this.#options.isTrusted());
    const outset = run.recall(OUTSET) as Outset | undefined;
    return load(skill, { input, isTrusted, outset }, run);
  }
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

/** `/etc/hosts is what?` and `/tmp满了` are about paths. */
function looksLikeName(word: string): boolean {
  if (!/^[\p{L}\p{N}_:-]+$/u.test(word)) return false;
  const [start] = /^[\w-]+/.exec(word) ?? [word];
  return !existsSync(`/${start}`);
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
