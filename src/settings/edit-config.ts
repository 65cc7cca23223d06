import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, parseDocument } from 'yaml';
import { InputError, messageOf } from '../core/errors.ts';
import { realPathOf } from '../machinery/disk.ts';
import { readUserText } from '../machinery/encoding.ts';
import { writePrivately } from '../machinery/private-file.ts';
import { configPath } from './read.ts';

/** Gives the path of the user's config. Comments and other settings stay. */
export function editConfig(home: string, edit: (config: Document) => void, byHand: string): string {
  const path = configPath(join(home, 'config'));
  const config = parseDocument(existsSync(path) ? readUserText(path) : '');
  if (!isMap(config.contents)) config.contents = null;
  edit(config);
  try {
    // The config may be a link into the user's dotfiles.
    writePrivately(realPathOf(path) ?? path, config.toString({ lineWidth: 0 }));
  } catch (error) {
    throw new InputError(`Could not write ${path} (${messageOf(error)}). ${byHand}`);
  }
  return path;
}

/** Without a profile, for all of them. */
export function saveSwitch(home: string, name: string, enabled: boolean, profile?: string): string {
  const route = [...(profile ? ['profiles', profile] : ['plugins']), name];
  const edit = (config: Document): void => {
    for (let length = 1; length < route.length; length++) {
      const parent = route.slice(0, length);
      if (config.getIn(parent) == null) config.setIn(parent, config.createNode({}));
    }
    config.setIn(isMap(config.getIn(route)) ? [...route, 'enabled'] : route, enabled);
  };
  return editConfig(home, edit, `Set ${route.join('.')} to ${enabled} yourself.`);
}

/** Takes the plugin out of `plugins` and of each profile. */
export function forgetSwitch(home: string, name: string): string {
  const edit = (config: Document): void => {
    const profiles = config.get('profiles');
    const sets = isMap(profiles) ? profiles.items.map(({ value }) => value) : [];
    for (const set of [config.get('plugins'), ...sets]) if (isMap(set)) set.delete(name);
  };
  return editConfig(home, edit, `Take "${name}" out of it yourself.`);
}
