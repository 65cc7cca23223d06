/** The hosts that a part of a command visibly needs. */

import { join } from 'node:path';
import { hostOf, isLocal } from './addresses.ts';
import { has, names, programOf, readArguments, table, valuesOf } from './arguments.ts';
import { isEntry } from './named-paths.ts';
import type { Policy } from './policy.ts';
import { BEFORE_VERB, CURL_VALUED, WGET_VALUED } from './programs.ts';
import { type Ecosystem, foldersUpTo, hostsIn, registryHosts } from './registries.ts';
import type { Part } from './script.ts';
import { isKnown, UNKNOWN } from './wildcards.ts';

export const DOWNLOADERS = table({ curl: CURL_VALUED, wget: WGET_VALUED });

/** The subcommands that download. `-` stands for none, and `a:b` for `a b`. */
const INSTALLERS = table<readonly [Ecosystem, verbs: string]>({
  'npm pnpm bun': ['npm', 'install i ci add update up upgrade dlx create view info outdated audit'],
  yarn: ['yarn', '- install add up upgrade dlx create info outdated'],
  pip: ['python', 'install download wheel'],
  uv: ['python', 'add sync lock pip:install pip:sync pip:compile tool:run'],
  'poetry pipenv pdm': ['python', 'install add update lock sync'],
  cargo: ['cargo', 'fetch add install update vendor search generate-lockfile'],
  go: ['go', 'get install mod:download mod:tidy mod:vendor'],
});

const RUNNERS = table<Ecosystem>({ 'npx bunx pnpx': 'npm', uvx: 'python' });
const OFFLINE = '--offline --no-index --help -h --version';
const OFFLINE_VARIABLE = /^(GOPROXY=off|\w+_(OFFLINE|NO_INDEX)=(1|true))$/i;
const INDEX_OPTIONS = '-i --index-url --extra-index-url --index --default-index --registry';

export function hostsOf(part: Part, policy: Policy): string[] {
  const [first, ...rest] = part.words;
  const program = programOf(first);
  const valued = DOWNLOADERS.get(program);
  if (valued) {
    const args = readArguments(rest, valued);
    return [...args.operands, ...valuesOf(args, '--url')].flatMap(remoteHostOf);
  }

  if (!INSTALLERS.has(program) && !RUNNERS.has(program)) return [];
  const cwd = isKnown(part.cwd) ? part.cwd : policy.layout.cwd;
  const ecosystem = ecosystemOf(program, rest, cwd, policy);
  if (!ecosystem || part.assigns.some((assign) => OFFLINE_VARIABLE.test(assign))) return [];
  const { options, operands } = readArguments(rest, INDEX_OPTIONS);
  const given = [...part.assigns, ...options.map(([name, value]) => `${name}=${value}`)];
  const direct = RUNNERS.has(program) ? [] : operands.flatMap(hostsIn);
  return [...registryHosts(ecosystem, cwd, given, policy), ...direct];
}

/** This machine is left out: what a command reaches there is a server that the run has started. */
export function remoteHostOf(address: string): string[] {
  const url = address.includes('://') ? address : `http://${address}`;
  const [origin = ''] = /^[^/]*\/\/[^/?#]*/.exec(url) ?? [];
  const host = origin.includes(UNKNOWN) ? undefined : hostOf(origin);
  return host && !isLocal(host) && (url === address || host.includes('.')) ? [host] : [];
}

/** The subcommand and what follows it. */
export function verbsOf(program: string, rest: readonly string[]): readonly string[] {
  const words = rest[0]?.startsWith('+') ? rest.slice(1) : rest;
  return readArguments(words, BEFORE_VERB.get(program), 'leading').operands;
}

function ecosystemOf(
  program: string,
  rest: readonly string[],
  cwd: string,
  { layout }: Policy,
): Ecosystem | undefined {
  if (RUNNERS.has(program)) {
    const args = readArguments(rest, '-p --package', 'leading');
    const [name = UNKNOWN] = args.operands;
    const isInstalled = (folder: string): boolean =>
      isEntry(join(folder, 'node_modules/.bin', name));
    const isLocal = !isKnown(name) || foldersUpTo(layout.workspace, cwd).some(isInstalled);
    return isLocal || has(args, `${OFFLINE} --no --no-install`) ? undefined : RUNNERS.get(program);
  }

  const [ecosystem, verbs] = INSTALLERS.get(program) ?? [];
  const [verb = '-', ...after] = verbsOf(program, rest);
  const downloads = names(verbs).some((one) => one === verb || one === `${verb}:${after[0]}`);
  if (!downloads || has(readArguments(rest), OFFLINE) || rest.join() === '-v') return undefined;
  return isOnlyLocal(program, after) ? undefined : ecosystem;
}

/** A local package has dependencies of its own, unless the command rules those out. */
function isOnlyLocal(program: string, after: readonly string[]): boolean {
  const args = readArguments(after);
  const allLocal = args.operands.every((word) => /^(\.|\/|file:)|\.whl$/.test(word));
  if (program === 'go') return allLocal && args.operands.length > 0;
  const builds = args.operands.some((word) => !word.endsWith('.whl'));
  return allLocal && has(args, '--no-deps') && (!builds || has(args, '--no-build-isolation'));
}
