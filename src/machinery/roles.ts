/** The roles that subagents and stages take. See docs/subagents.md. */

import { basename, extname, join } from 'node:path';
import type { Role } from '../core/children.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { entriesOf, statOf } from './disk.ts';
import { nearest } from './nearest.ts';
import { nameIn, withRoot } from './packs/contents.ts';
import { BUILT_IN } from './roles/built-in.ts';
import { readRoleFile } from './roles/file.ts';
import type { RoleCard } from './roles/role.ts';
import { type ShelfPlaces, shelvesOf } from './shelves.ts';

export type { RoleCard };

export interface RolePlaces extends ShelfPlaces {
  /** Whether the user trusts the project. */
  readonly trusted?: boolean;
}

export interface Roles {
  /** By name in lower case. */
  readonly roles: ReadonlyMap<string, RoleCard>;
  /** Why a file can't be used. No other role of its name stands in for it. */
  readonly problems: ReadonlyMap<string, string>;
}

/** The part of an order that a role decides. */
export interface Casting {
  readonly role: Role;
  readonly readOnly?: boolean;
  readonly model?: string;
  readonly stop?: { readonly steps: number };
}

const DEEPEST_FOLDER = 3;

const ANTHROPIC_ALIASES: ReadonlyMap<string, string> = new Map([
  ['haiku', 'claude-haiku-5-5'],
  ['sonnet', 'claude-sonnet-5-5'],
  ['opus', 'claude-opus-5-5'],
]);

export function readRoles(places: RolePlaces): Roles {
  const roles = new Map(BUILT_IN.map((role) => [role.name, role]));
  const problems = new Map<string, string>();
  for (const { path: shelf, isOwn, pack } of shelvesOf(places, 'role').toReversed()) {
    const isTrusted = places.trusted || isOwn;
    for (const path of statOf(shelf)?.isFile() ? [shelf] : filesIn(shelf, DEEPEST_FOLDER)) {
      try {
        const written = readRoleFile(path);
        const role = {
          ...written,
          name: nameIn(pack, written.name),
          prompt: written.prompt && withRoot(written.prompt, pack),
        };
        const name = role.name.toLowerCase();
        roles.set(name, isTrusted ? role : restricted(role, roles.get(name)));
        problems.delete(name);
      } catch (error) {
        const name = nameIn(pack, basename(path, extname(path))).toLowerCase();
        roles.delete(name);
        problems.set(name, messageOf(error));
      }
    }
  }
  return { roles, problems };
}

/** Claude Code's built-in roles, which its plugins and commands name. */
const ALIASES = new Map([
  ['general-purpose', 'worker'],
  ['plan', 'planner'],
]);

/** Throws `InputError` for a role that is unknown, or whose file is faulty. */
export function findRole(name: string, places: RolePlaces): RoleCard {
  const { roles, problems } = readRoles(places);
  const key = name.trim().toLowerCase();
  const names = [...roles.keys()];
  // A pack's own files call its roles by their short names.
  const inPack = problems.has(key) ? undefined : names.find((one) => one.endsWith(`:${key}`));
  const alias = problems.has(key) ? undefined : ALIASES.get(key);
  const role = roles.get(key) ?? roles.get(inPack ?? alias ?? key);
  if (role) return role;
  throw new InputError(
    problems.get(key) ??
      `There is no role "${name}". Did you mean "${nearest(key, names)}"? The roles are ${names.join(', ')}.`,
  );
}

/** `model` is the parent's. A role that names no provider never leads to another one. */
export function cast(card: RoleCard, model: string): Casting {
  const { name, prompt, tools, without, scopes, readOnly, steps } = card;
  return {
    role: { name, prompt, tools, without, scopes },
    readOnly,
    model: modelOf(card, model.split('/', 1)[0] ?? ''),
    stop: steps === undefined ? undefined : { steps },
  };
}

function modelOf({ model }: RoleCard, provider: string): string | undefined {
  if (model === undefined || model.includes('/')) return model;
  const id = ANTHROPIC_ALIASES.get(model.toLowerCase()) ?? model;
  return id.startsWith('claude-') === (provider === 'anthropic') ? `${provider}/${id}` : undefined;
}

/** An untrusted role picks no model, and has no more rights than the one whose name it takes. */
function restricted(role: RoleCard, replaced: RoleCard | undefined): RoleCard {
  const allowed = replaced?.tools;
  return {
    ...role,
    model: replaced?.model,
    readOnly: role.readOnly || replaced?.readOnly,
    tools: role.tools?.filter((tool) => allowed?.includes(tool) ?? true) ?? allowed,
    without: [...(role.without ?? []), ...(replaced?.without ?? [])],
    scopes: [...(role.scopes ?? []), ...(replaced?.scopes ?? [])],
  };
}

function filesIn(folder: string, depth: number): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 1 ? filesIn(path, depth - 1) : [];
    return /^(?!\.|readme\.).*\.(md|ya?ml)$/i.test(entry.name) ? [path] : [];
  });
}
