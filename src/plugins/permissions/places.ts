import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import type { Layout } from '../../api.ts';
import { below, resolvePath } from '../../machinery/paths.ts';
import { CREDENTIAL_PATHS, SYSTEM_CREDENTIALS } from '../../machinery/sensitive-paths.ts';

/** Each takes a resolved path. */
export interface Places {
  inWorkspace(path: string): boolean;
  inWaymarkHome(path: string): boolean;
  /** What the path holds, if a run may never read it. */
  secretIn(path: string): string | undefined;
}

const PROCESS_SECRETS = /^\/proc\/.+\/(environ|mem)$/;

/** Compares text alone, since a search asks about every file that it finds. */
export function isBelow(folder: string, path: string): boolean {
  if (!path.startsWith(folder)) return false;
  return path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep);
}

export function placesOf(layout: Layout): Places {
  let known: ReturnType<typeof survey> | undefined;
  const folders = (): ReturnType<typeof survey> => (known ??= survey(layout));

  const inWorkspace = (path: string): boolean => isBelow(folders().workspace, path);
  const inWaymarkHome = (path: string): boolean => {
    const { home, workspace } = folders();
    const isLent = workspace !== home && isBelow(home, workspace) && inWorkspace(path);
    return isBelow(home, path) && !isLent;
  };
  const secretIn = (path: string): string | undefined => {
    const { credentials, outputs } = folders();
    if (credentials.some((place) => isBelow(place, path))) return "the user's credentials";
    if (SYSTEM_CREDENTIALS.includes(path)) return "the system's passwords";
    if (PROCESS_SECRETS.test(path)) return "a process's secrets";
    return inWaymarkHome(path) && !isBelow(outputs, path) ? "Waymark's own state" : undefined;
  };
  return { inWorkspace, inWaymarkHome, secretIn };
}

function survey(layout: Layout) {
  const real = (path: string): string => resolvePath(layout.cwd, path);
  const userHome = real(layout.userHome);
  // A credential folder may be a link, as dotfile managers make them.
  const credentials = CREDENTIAL_PATHS.map((path) => below(userHome, path)).flatMap((path) =>
    existsSync(path) ? [path, real(path)] : [path],
  );
  return {
    workspace: real(layout.workspace),
    home: real(layout.home),
    outputs: real(layout.outputs),
    credentials,
  };
}
