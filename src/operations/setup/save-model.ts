import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isMap, parseDocument } from 'yaml';
import type { ModelChoice } from '../../compose.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { realPathOf } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import { configPath } from '../../settings/read.ts';

/** The settings that hold for the config's `model` alone. */
const OF_THE_MODEL = ['baseUrl', 'contextWindow', 'toolCalls'] as const;

/** Writes the model into the user's config, and gives its path. Comments and settings stay. */
export function saveModel(home: string, choice: ModelChoice): string {
  const path = configPath(join(home, 'config'));
  const config = parseDocument(existsSync(path) ? readUserText(path) : '');
  if (!isMap(config.contents)) config.contents = null;

  const before = config.get('model');
  if (typeof before === 'string' && before !== choice.model) {
    for (const key of OF_THE_MODEL.filter((each) => config.has(each))) {
      for (const parent of [['models'], ['models', before]]) {
        if (config.getIn(parent) == null) config.setIn(parent, config.createNode({}));
      }
      config.setIn(['models', before, key], config.get(key, true));
      config.delete(key);
    }
  }
  config.set('model', choice.model);
  if (choice.baseUrl) config.set('baseUrl', choice.baseUrl);
  else config.delete('baseUrl');
  if (choice.toolCalls) config.set('toolCalls', choice.toolCalls);

  try {
    // The config may be a link into the user's dotfiles.
    writePrivately(realPathOf(path) ?? path, config.toString({ lineWidth: 0 }));
  } catch (error) {
    throw new InputError(
      `Could not write ${path} (${messageOf(error)}). Add "model: ${choice.model}" to it yourself.`,
    );
  }
  return path;
}
