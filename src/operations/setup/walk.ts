/** From no model to one that has answered. Nothing is saved before it has. */

import { loadModelTrial } from '../../compose.ts';
import { InputError, ModelError, messageOf } from '../../core/errors.ts';
import { orNothing } from '../../machinery/disk.ts';
import type { TaskOptions } from '../../settings/options.ts';
import { waymarkHome } from '../../settings/places.ts';
import { readUserConfig } from '../../settings/read.ts';
import { type Caller } from '../caller.ts';
import { withPluginProviders } from '../plugins.ts';
import { type Choice, type Interview, pick } from './interview.ts';
import {
  askAddress,
  askKey,
  askModel,
  type Draft,
  providerOf,
  type Question,
  surroundingsFor,
  type Walk,
} from './questions.ts';
import { saveModel } from './save-model.ts';
import { smallWindow } from './window.ts';

/** A choice, with what it settles and what it leaves to ask. */
interface Step extends Choice {
  readonly settles?: Partial<Draft>;
  readonly asks?: readonly Question[];
}

export async function chooseModel(
  options: Pick<TaskOptions, 'baseUrl'>,
  interview: Interview,
  caller: Caller,
): Promise<boolean> {
  const consent = async (question: string): Promise<boolean> =>
    (await interview.choose(question, [{ label: 'Yes' }, { label: 'No' }])) === 0;
  const trial = await loadModelTrial();
  const config = await readUserConfig(waymarkHome(caller.env), caller.cwd);
  const blank = { model: '', models: config.models ?? {}, baseUrl: options.baseUrl };
  return withPluginProviders(config, {}, caller, (around) =>
    settle(blank, {
      interview,
      surroundings: { ...around, consent },
      trial,
      signal: caller.signal,
    }),
  );
}

async function settle(blank: Draft, walk: Walk): Promise<boolean> {
  const { interview } = walk;
  for (;;) {
    const step = await pick(interview, 'Which model shall Waymark use?', await ways(blank, walk));
    if (!step) return false;
    const draft = await take(step, blank, walk);
    const proven = draft && (await prove(draft, walk));
    if (!proven) continue;
    save(proven, walk);
    return true;
  }
}

async function ways({ baseUrl }: Draft, { trial, surroundings }: Walk): Promise<Step[]> {
  const running = await trial.findServers(surroundings.env);
  return [
    ...running.map((found) => ({
      label: found.model,
      detail: `running at ${found.baseUrl}`,
      settles: found,
    })),
    { label: 'A hosted provider', detail: 'paste its key', asks: [askProvider, askKey] },
    {
      label: 'Another address',
      detail: baseUrl ?? 'any Chat Completions server, such as vLLM or LM Studio',
      settles: { model: 'compatible/unknown' },
      asks: [...(baseUrl ? [] : [askAddress]), askKey, askModel],
    },
    {
      label: 'The local model',
      detail: 'no key, a download of 2.5 GB, small tasks only',
      settles: { model: `local/${trial.DEFAULT_LOCAL_ID}`, baseUrl: undefined },
    },
    ...(surroundings.providers ?? []).map(({ name }) => ({
      label: name,
      detail: 'from a plugin',
      settles: { model: `${name}/unknown` },
      asks: [askModel],
    })),
  ];
}

const askProvider: Question = async (draft, { interview, trial }) => {
  const hosted = Object.entries(trial.PROVIDERS).filter(([, { usual }]) => usual);
  const choices = hosted.map(([label, { usual }]) => ({ label, detail: usual }));
  const chosen = await pick(interview, 'Which provider?', choices);
  return chosen && { ...draft, model: `${chosen.label}/${chosen.detail}` };
};

async function take(step: Step, before: Draft, walk: Walk): Promise<Draft | undefined> {
  let draft: Draft | undefined = { ...before, ...step.settles };
  for (const ask of step.asks ?? []) draft &&= await ask(draft, walk);
  return draft;
}

/** Tries the draft, and lets the user mend it until it works or they turn back. */
async function prove(draft: Draft, walk: Walk): Promise<Draft | undefined> {
  const { interview, trial, signal } = walk;
  interview.tell(`Trying ${draft.model}…`);
  try {
    const room = await trial.tryModel(draft, surroundingsFor(draft, walk), signal);
    const warning = smallWindow(room);
    if (warning) interview.tell(`${warning.text} ${warning.fix}`);
    return draft;
  } catch (error) {
    if (signal?.aborted) return undefined;
    // Advice on flags and variables is beside the point here.
    interview.tell(messageOf(error).replace(/ Check the (key in|id given to) .*/, ''));
    if (providerOf(draft) === 'local') return undefined;
    const step = await pick(interview, 'What now?', remedies(error));
    const mended = step && (await take(step, draft, walk));
    return mended && prove(mended, walk);
  }
}

/** The likeliest comes first. */
function remedies(error: unknown): Step[] {
  const key = { label: 'Enter the key again', asks: [askKey] };
  const address = { label: 'Change the address', asks: [askAddress, askKey] };
  const model = { label: 'Change the model', asks: [askModel] };
  const rest = [{ label: 'Try again' }, { label: 'Start over', asks: [async () => undefined] }];
  const kind = error instanceof ModelError ? error.kind : undefined;
  if (kind === 'auth' || error instanceof InputError) return [key, address, model, ...rest];
  if (kind === 'model_not_found') return [model, address, key, ...rest];
  if (!messageOf(error).includes('toolCalls')) return [address, key, model, ...rest];
  return [{ label: 'Call tools in text', settles: { toolCalls: 'text' } }, model, ...rest];
}

function save(draft: Draft, walk: Walk): void {
  const { interview, trial, surroundings } = walk;
  const { baseUrl } = trial.primaryTarget(draft, surroundingsFor(draft, walk));
  if (draft.pastedKey && baseUrl) {
    trial.storeKey(surroundings.home, baseUrl, draft.pastedKey);
    const path = trial.keysPath(surroundings.home);
    interview.tell(`The key is in ${path}, which only you can read. It goes only to ${baseUrl}.`);
    const inForce = orNothing(() => trial.primaryTarget(draft, surroundings));
    if (inForce?.keyVariable && inForce.key !== draft.pastedKey) {
      interview.tell(`${inForce.keyVariable} is set, and wins. Unset it to use this key.`);
    }
  }
  interview.tell(`${draft.model} works, and is saved in ${saveModel(surroundings.home, draft)}.`);
}
