import { listScripts } from '../compose.ts';
import { canonical } from '../core/digest.ts';
import { placeOf, waymarkHome } from '../settings/places.ts';
import { readProjectConfig, readUserConfig } from '../settings/read.ts';
import { giveTrust, restrictionsOf, revokeTrust, trustScripts } from '../settings/trust.ts';
import type { Caller } from './caller.ts';
import { shelfPlacesOf } from './prepare.ts';

export interface TrustReport {
  readonly workspace: string;
  readonly trusted: boolean;
  readonly files: readonly string[];
  /** The settings that trust switches on, each with its value. */
  readonly allows: readonly string[];
}

/** A config that can't be read is not trusted. */
export async function trustProject(caller: Caller): Promise<TrustReport> {
  const place = placeOf(caller.cwd);
  const home = waymarkHome(caller.env);
  const project = await readProjectConfig(place);
  const { leftOut } = restrictionsOf(project, await readUserConfig(home, place.cwd), place);
  const allows = leftOut.map((key) => {
    if (key === 'checks')
      return `checks: ${canonical(project.checks?.map(({ subject }) => subject))}`;
    const value = key
      .split('.')
      .reduce((inner: unknown, part) => (inner as Record<string, unknown>)[part], project);
    return `${key}: ${canonical(value)}`;
  });
  const { workspace } = place;
  const files = giveTrust(home, workspace, project.repositories ?? []);
  const scripts = trustScripts(home, workspace, await listScripts(await shelfPlacesOf(caller)));
  return { workspace, trusted: true, files: [...files, ...scripts], allows };
}

/** Also forgets what was approved with `--always`. */
export function distrustProject(caller: Caller): TrustReport {
  const { workspace } = placeOf(caller.cwd);
  revokeTrust(waymarkHome(caller.env), workspace);
  return { workspace, trusted: false, files: [], allows: [] };
}
