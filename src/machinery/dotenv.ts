import { existsSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { readUserText } from './encoding.ts';
import { below } from './paths.ts';

const NAMES = ['.env', '.env.local', '.env.development', '.env.production', '.env.test'];
const LARGEST = 256 * 1024;

/** The variables in these folders' .env files. A file that can't be read gives none. */
export function dotenvVariables(folders: readonly string[]): [name: string, value: string][] {
  const paths = [...new Set(folders)].flatMap((folder) => NAMES.map((name) => below(folder, name)));
  return paths.filter(existsSync).flatMap((path) => {
    try {
      return Object.entries(parseEnv(readUserText(path, LARGEST)) as Record<string, string>);
    } catch {
      return [];
    }
  });
}
