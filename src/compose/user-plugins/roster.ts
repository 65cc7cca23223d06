/** The users' plugins of one run: which are loaded, in which version, and why the others aren't. */

import { join } from 'node:path';
import { canonical } from '../../core/digest.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { Scope } from '../../kernel/kernel.ts';
import { orNothing } from '../../machinery/disk.ts';
import { nearest } from '../../machinery/nearest.ts';
import { displayPath } from '../../machinery/paths.ts';
import type { RunContext } from '../../runtime/context.ts';
import { TOOLS } from '../../runtime/slots.ts';
import type { Tool } from '../../runtime/tool.ts';
import { type Trust, trustIn } from '../../settings/trust.ts';
import { type Found, findPlugins } from './find.ts';
import { type Setting, TRIALS } from './index.ts';
import { launch, type Version } from './launch.ts';
import { readSources, type Sources } from './sources.ts';
import { unapprovedIn, Watch } from './unapproved.ts';

/** By its file. It outlives a run's parts, so that a broken edit costs the next turn nothing. */
const lastGood = new Map<string, Version>();

export type Trials = Record<string, string>;

/** Under this key stands the code on trial, once one of its tools has worked. */
export const workedKey = (name: string): string => `plugins.worked ${name}`;

const UNTRUSTED =
  'This project is not trusted as it is now. Read it, then run `waymark trust` or pass --trust.';
const UNAPPROVED = 'Its pack is not approved as it is now. Read it, then run `waymark packs add`.';

export class Roster {
  readonly setting: Setting;
  readonly watch: Watch;
  /** Why each plugin that is on doesn't run as its file is now. */
  readonly problems = new Map<string, string>();
  readonly running = new Map<string, { readonly version: Version; readonly scope: Scope }>();
  /** What was last attempted, so that a broken version runs only once. */
  readonly #attempts = new Map<string, string>();
  readonly #builtInTools: readonly Tool[];
  #reported: readonly string[] = [];

  constructor(setting: Setting) {
    this.setting = setting;
    this.#builtInTools = setting.kernel.slots().get(TOOLS);
    this.watch = new Watch(setting.layout.home, () => this.#allSources());
  }

  async start(): Promise<void> {
    const { switches, builtIns } = this.setting;
    await this.update({});
    const known = [...builtIns, ...this.found().map(({ name }) => name)];
    for (const [name, { required, enabled }] of Object.entries(switches)) {
      const problem = known.includes(name)
        ? this.problems.get(name)
        : `There is no such plugin. Did you mean "${nearest(name, known)}"? One from npm needs { package: NAME }. See: waymark plugins`;
      if (enabled === false && known.includes(name)) continue;
      if (required && problem && !this.running.has(name))
        throw new InputError(`The plugin "${name}" is required, and was not loaded. ${problem}`);
      if (!known.includes(name))
        this.setting.blueprint.notice(`Config names the plugin "${name}". ${problem}`);
    }
    this.#report();
    this.watch.begin();
  }

  async refresh(run: RunContext): Promise<void> {
    this.watch.afterJobs(run);
    await this.update((run.recall(TRIALS) ?? {}) as Trials);
    this.#report();
  }

  /** A plugin that didn't load may have been a guard, so the receipt says so. */
  async ownUp(run: RunContext): Promise<undefined> {
    for (const name of this.problems.keys().filter((one) => !this.running.has(one)))
      await run.caveat(
        `plugin ${name}`,
        `The plugin "${name}" was not loaded, so any guard of it did not run.`,
      );
  }

  found(): Found[] {
    return findPlugins(this.setting.layout, this.setting.switches);
  }

  toolsOf(name: string): readonly Tool[] {
    return this.running.get(name)?.scope.get(TOOLS) ?? [];
  }

  /** Where an installed plugin of that name would lie. */
  ownPath(name: string): string {
    return join(this.setting.layout.home, 'plugins', `${name}.ts`);
  }

  trialOf(name: string, code: string): Version {
    const sources = new Map([[this.ownPath(name), code]]);
    const onWorked = (run: RunContext): Promise<void> => run.record(workedKey(name), code);
    return { ...this.setting.switches[name], sources, onWorked };
  }

  /** If it throws, the version before it stays. */
  async load(name: string, version: Version): Promise<void> {
    const old = this.running.get(name)?.version;
    const isSame = old && fingerprint(old.sources) === fingerprint(version.sources);
    if (isSame && (old.onWorked || !version.onWorked)) return;
    const isDoubted = this.setting.blueprint.contract.boundaries.protect.length > 0;
    const guest = { name, builtInTools: this.#builtInTools, isDoubted };
    await this.setting.kernel.load(`plugin ${name}`, async (scope) => {
      await launch(version, scope, guest, this.setting.blueprint.notice);
      this.running.set(name, { version, scope });
    });
  }

  async update(trials: Trials): Promise<void> {
    const { kernel, switches, blueprint, layout } = this.setting;
    const found = this.found().filter(({ name }) => switches[name]?.enabled !== false);
    const needsTrust = !blueprint.setup.trust && found.some(({ isOwn }) => !isOwn);
    const trust = needsTrust ? trustIn(layout.home, layout.workspace).is : 'given';

    const byName = Map.groupBy(found, ({ name }) => name);
    for (const [name, all] of byName) {
      const chosen = all.find(({ isOwn }) => isOwn || trust === 'given') ?? all[0];
      if (chosen && !Object.hasOwn(trials, name)) await this.#follow(chosen, trust);
    }
    for (const [name, code] of Object.entries(trials))
      await this.#attempt(name, this.trialOf(name, code));
    for (const name of new Set([...this.#attempts.keys(), ...this.problems.keys()])) {
      if (byName.has(name) || Object.hasOwn(trials, name)) continue;
      // A guard that must hold doesn't go with its file.
      if (switches[name]?.required) continue;
      for (const map of [this.running, this.#attempts, this.problems]) map.delete(name);
      await kernel.unload(`plugin ${name}`);
    }
  }

  /** Brings one plugin up to its files, or else keeps its last version that worked. */
  async #follow(found: Found, trust: Trust['is']): Promise<void> {
    const { name, path = '', isOwn } = found;
    try {
      const version = this.#versionOf(found, isOwn || trust === 'given');
      if (await this.#attempt(name, version)) lastGood.set(path, version);
    } catch (error) {
      this.problems.set(name, messageOf(error));
      this.#attempts.delete(name);
    }
    const old = isOwn || trust !== 'absent' ? lastGood.get(path) : undefined;
    if (old && !this.running.has(name))
      await this.load(name, old).catch(() => lastGood.delete(path));
  }

  /** Returns whether this version was loaded just now. */
  async #attempt(name: string, version: Version): Promise<boolean> {
    const print = fingerprint(version.sources);
    if (this.#attempts.get(name) === print) return false;
    this.#attempts.set(name, print);
    this.problems.delete(name);
    await this.load(name, version).catch((error) => this.problems.set(name, messageOf(error)));
    return !this.problems.has(name);
  }

  /** Throws why it may not run. */
  #versionOf({ name, path, from, package: wanted }: Found, isTrusted: boolean): Version {
    const { builtIns, layout, switches } = this.setting;
    if (builtIns.includes(name)) throw new Error('A built-in feature has that name. Rename it.');
    if (!path)
      throw new Error(`It is not installed. Run: npm install --prefix ${layout.home} ${wanted}`);
    if (!isTrusted) throw new Error(from === 'pack' ? UNAPPROVED : UNTRUSTED);
    const sources = readSources(path);
    const [changed] = unapprovedIn(sources, layout.home);
    if (changed === undefined) return { ...switches[name], sources };
    throw new Error(
      `${displayPath(layout.cwd, changed)} changed while a run was at work, and nobody approved that. Read it, then run \`waymark plugins enable ${name}\`.`,
    );
  }

  #allSources(): Sources {
    const all = this.found().map(({ path = '' }) => orNothing(() => readSources(path)) ?? []);
    return new Map(all.flatMap((sources) => [...sources]));
  }

  /** One sentence for each problem, which names all the plugins that have it. */
  #complaints(): string[] {
    const outcomes = Map.groupBy(this.problems, ([name, problem]) =>
      this.running.has(name) ? `kept the old version. ${problem}` : `not loaded. ${problem}`,
    );
    const failures = [...outcomes].map(([outcome, all]) => {
      const names = all.map(([name]) => `"${name}"`).join(', ');
      return `${all.length > 1 ? 'Plugins' : 'Plugin'} ${names}: ${outcome}`;
    });
    return [...failures, ...this.#clashes()];
  }

  #clashes(): string[] {
    const added = [...this.running.keys()].flatMap((plugin) =>
      this.toolsOf(plugin).map(({ name }) => ({ tool: name, plugin: `"${plugin}"` })),
    );
    return [...Map.groupBy(added, ({ tool }) => tool)]
      .filter(([, all]) => all.length > 1)
      .map(([tool, all]) => {
        const names = all.map(({ plugin }) => plugin).join(' and ');
        return `The plugins ${names} each add a tool "${tool}". The last one counts.`;
      });
  }

  #report(): void {
    const { charter, notice } = this.setting.blueprint;
    const complaints = charter?.parent ? [] : this.#complaints();
    for (const text of complaints) if (!this.#reported.includes(text)) notice(text);
    this.#reported = complaints;
  }
}

function fingerprint(sources: Sources): string {
  return canonical([...sources]);
}
