/** Where no sandbox shows the copy at the workspace's path, points whatever holds that path at it. */

import * as fs from 'node:fs';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import { isInside, resolvePath } from '../../machinery/paths.ts';

const LARGEST_SCRIPT = 1_000_000;
const MOST_NEIGHBOURS = 500;
const PATH_VARIABLE = /(PATH|_ENV|_PREFIX|_DIR|_ROOT|^NODE_OPTIONS)$/;

/**
 * Python loads this at its start. An environment outside the workspace can't be edited, so its
 * editable installs, by .pth file or by finder, are redirected as they are imported.
 */
const SITECUSTOMIZE = `
import importlib.machinery, importlib.util, os, sys

ROOT, COPY = os.environ["WAYMARK_ROOT"], os.environ["WAYMARK_COPY"]

def moved(path):
    real = os.path.realpath(path) if os.path.isabs(path) else path
    return COPY + real[len(ROOT):] if (real + os.sep).startswith(ROOT + os.sep) else path

class Redirect:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        path = path and [moved(entry) for entry in path]
        others = [f for f in sys.meta_path[sys.meta_path.index(cls) + 1:] if hasattr(f, "find_spec")]
        spec = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec and spec.has_location and moved(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, moved(spec.origin))
        return spec

here = os.path.dirname(__file__)
sys.path[:] = [moved(entry) for entry in sys.path if entry != here]
sys.meta_path.insert(0, Redirect)

hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
`;

export interface Move {
  readonly root: string;
  readonly copy: string;
}

/** Also finds the workspace behind another name for it, such as a link or `~/project`. */
export function relocated(text: string, { root, copy }: Move): string {
  const escaped = root.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const path = new RegExp(`(?<![\\w./-])(?:${escaped}(?![\\w.-])|~?/[\\w./@+-]+)`, 'g');
  return text.replace(path, (found) => {
    if (found === root) return copy;
    const real = realOrSame(root, found);
    const ending = found.endsWith('/') ? '/' : '';
    return isInside(root, real) ? join(copy, relative(root, real)) + ending : found;
  });
}

export function relocateFile(file: string, move: Move): void {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_SCRIPT) return;
  if (!isInside(move.copy, fs.realpathSync(file))) return;
  const bytes = fs.readFileSync(file);
  const text = bytes.toString();
  const moved = bytes.includes(0) ? text : relocated(text, move);
  if (moved === text) return;
  fs.rmSync(file);
  fs.writeFileSync(file, moved, { mode: stats.mode });
}

/** Keeps `../library` and a `node_modules` above the workspace within reach. */
export function linkNeighbours({ root, copy }: Move): void {
  try {
    for (const name of fs.readdirSync(dirname(root)).slice(0, MOST_NEIGHBOURS)) {
      if (name === basename(root) || name === '.git') continue;
      fs.symlinkSync(join(dirname(root), name), join(dirname(copy), name), 'junction');
    }
  } catch {
    // Few checks need them, and one that does is reported as failing on any copy.
  }
}

/** `hooks` is a folder for the Python hook. */
export function relocatedEnvironment(move: Move, hooks: string): Record<string, string> {
  const env: Record<string, string> = { WAYMARK_ROOT: move.root, WAYMARK_COPY: move.copy };
  for (const [name, value = ''] of Object.entries(process.env)) {
    const moved = PATH_VARIABLE.test(name) ? relocated(value, move) : value;
    if (moved !== value) env[name] = moved;
  }
  fs.mkdirSync(hooks);
  fs.writeFileSync(join(hooks, 'sitecustomize.py'), SITECUSTOMIZE);
  const pythonPath = [hooks, env.PYTHONPATH ?? process.env.PYTHONPATH];
  return { ...env, PYTHONPATH: pythonPath.filter(Boolean).join(delimiter) };
}

function realOrSame(root: string, path: string): string {
  try {
    return resolvePath(root, path);
  } catch {
    return path;
  }
}
