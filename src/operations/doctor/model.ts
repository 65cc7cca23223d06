import {
  findModel,
  loadModelTrial,
  type ModelChoice,
  type ModelTrial,
  type Surroundings,
} from '../../compose.ts';
import { ModelError, messageOf } from '../../core/errors.ts';
import type { Setup } from '../../core/events.ts';
import { statOf } from '../../machinery/disk.ts';
import type { Config } from '../../settings/config-file.ts';
import { smallWindow } from '../setup/window.ts';
import type { Finding } from './finding.ts';

/** In tokens. Below it, the prompt and one file leave no room for a reply. */
const SMALLEST_USEFUL_WINDOW = 8192;
const SETUP = 'Run `waymark setup` to choose a model, or to store a key.';
const UNCONFIRMED = 'as set or assumed. If the model has another size, set `contextWindow`';

const UNTRIED = { status: 'unknown', text: 'Not known until the model answers.' } as const;

/** The model, its key and its window, all from one tiny request. */
export async function examineModel(
  setup: Partial<Setup>,
  { fallback, models = {} }: Config,
  surroundings: Surroundings,
): Promise<Finding[]> {
  const trial = await loadModelTrial();
  const found = setup.model === undefined ? await findModel(surroundings) : { model: setup.model };
  const { model } = found;
  const choice = { ...setup, model, baseUrl: setup.baseUrl ?? found.baseUrl, fallback, models };
  try {
    const room = await trial.tryModel(choice, surroundings);
    const status = room.window < SMALLEST_USEFUL_WINDOW ? 'broken' : 'warning';
    const small = smallWindow(room);
    const source = room.setBy === 'settings' ? UNCONFIRMED : `as ${room.setBy} reports`;
    const text = `${room.window.toLocaleString('en')} tokens, ${source}.`;
    return [
      { name: 'model', status: 'ok', text: `${model} answers.` },
      examineKey(choice, trial, surroundings),
      { name: 'window', ...(small ? { status, ...small } : { status: 'ok', text }) },
    ];
  } catch (error) {
    const text = messageOf(error);
    const isKeys =
      (error instanceof ModelError && error.kind === 'auth') || /needs a key/.test(text);
    const broken = { status: 'broken', text, fix: SETUP } as const;
    return [
      {
        name: 'model',
        ...(isKeys ? { ...UNTRIED, text: `${model} needs a working key.` } : broken),
      },
      { name: 'key', ...(isKeys ? broken : UNTRIED) },
      { name: 'window', ...UNTRIED },
    ];
  }
}

function examineKey(choice: ModelChoice, trial: ModelTrial, surroundings: Surroundings): Finding {
  const path = trial.keysPath(surroundings.home);
  const isExposed = process.platform !== 'win32' && ((statOf(path)?.mode ?? 0) & 0o077) !== 0;
  if (isExposed) {
    const text = `Others may read ${path}.`;
    return { name: 'key', status: 'warning', text, fix: `chmod 600 "${path}"` };
  }
  const { key, keyVariable, plugged } = trial.primaryTarget(choice, surroundings);
  if (plugged) return { name: 'key', status: 'ok', text: 'Its plugin finds its own.' };
  return {
    name: 'key',
    status: 'ok',
    text: key ? `From ${keyVariable ?? path}` : 'None is needed.',
  };
}
