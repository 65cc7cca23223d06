/** What the walk can ask. Each question amends a draft, or gives nothing where the user backs out. */

import type { ModelChoice, ModelTrial, Surroundings } from '../../compose.ts';
import { type Interview, pick } from './interview.ts';

/** A model that has yet to prove itself. */
export interface Draft extends ModelChoice {
  readonly pastedKey?: string;
}

export interface Walk {
  readonly interview: Interview;
  readonly trial: ModelTrial;
  readonly surroundings: Surroundings;
  readonly signal?: AbortSignal;
}

export type Question = (draft: Draft, walk: Walk) => Promise<Draft | undefined>;

const MOST_LISTED = 30;

export function providerOf({ model }: Draft): string {
  return model.split('/')[0] ?? '';
}

/** As they would be with the pasted key in force. */
export function surroundingsFor({ pastedKey }: Draft, { surroundings }: Walk): Surroundings {
  if (!pastedKey) return surroundings;
  return { ...surroundings, env: { ...surroundings.env, WAYMARK_API_KEY: pastedKey } };
}

export const askKey: Question = async (draft, walk) => {
  const { interview, trial } = walk;
  const prompt = `Key for ${draft.baseUrl ?? providerOf(draft)} (Enter: none, or the one in use)`;
  const typed = await interview.input(prompt, { secret: true });
  if (typed === undefined) return undefined;
  // People paste a key along with what stood around it.
  const key = typed.trim().replace(/^(export )?[A-Z_]+_KEY=["']?|^Bearer |^["']|["']$/g, '');
  if (key === '' || trial.isKey(key)) return { ...draft, pastedKey: key || draft.pastedKey };
  interview.tell('That holds a line break or a character that no key has. Copy the key again.');
  return askKey(draft, walk);
};

export const askAddress: Question = async (draft, walk) => {
  const typed = (await walk.interview.input('Address, as in http://127.0.0.1:8000/v1'))?.trim();
  if (!typed) return undefined;
  const baseUrl = baseUrlOf(typed);
  if (baseUrl) return { ...draft, baseUrl };
  walk.interview.tell('Give an http or https address, with no user name or password in it.');
  return askAddress(draft, walk);
};

function baseUrlOf(typed: string): string | undefined {
  const scheme = /^localhost\b|^[\d.]+(\/|$)|:\d+(\/|$)/.test(typed) ? 'http' : 'https';
  const url = URL.parse(typed.includes('://') ? typed : `${scheme}://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined;
  const path = url.pathname.replace(/(\/chat\/completions|\/models)?\/*$/, '');
  return url.origin + (path || '/v1') + url.search;
}

export const askModel: Question = async (draft, walk) => {
  const { interview, trial } = walk;
  const listed = draft.baseUrl ? await trial.listModels(draft, surroundingsFor(draft, walk)) : [];
  const choices = listed.slice(0, MOST_LISTED).map((id) => ({ label: id, id }));
  const another = { label: 'Another: type its id', id: undefined };
  const chosen =
    choices.length > 0 ? await pick(interview, 'Which model?', [...choices, another]) : another;
  const id = chosen && (chosen.id ?? (await interview.input("The model's id"))?.trim());
  return id ? { ...draft, model: `${providerOf(draft)}/${id}` } : undefined;
};
