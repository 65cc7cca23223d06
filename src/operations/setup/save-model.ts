import type { Document } from 'yaml';
import type { ModelChoice } from '../../compose.ts';
import { editConfig } from '../../settings/edit-config.ts';

/** The settings that hold for the config's `model` alone. */
const OF_THE_MODEL = ['baseUrl', 'contextWindow', 'toolCalls'] as const;

/** Writes the model into the user's config, and gives its path. */
export function saveModel(home: string, choice: ModelChoice): string {
  const byHand = `Add "model: ${choice.model}" to it yourself.`;
  return editConfig(home, (config) => setModel(config, choice), byHand);
}

function setModel(config: Document, choice: ModelChoice): void {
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
}
