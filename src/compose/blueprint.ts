import { type OpenedModel, type Surroundings } from '../adapters/model/index.ts';
import type { Charter } from '../core/children.ts';
import { type Boundaries, type Contract } from '../core/contract.ts';
import type { Place, Setup } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { Shell } from '../core/ports.ts';
import type { Ports } from '../runtime/run.ts';
import type { Config } from '../settings/config-file.ts';

/** Lends out parts that may outlive one stretch of work. Equal settings make a part fit for reuse. */
export interface Keeper {
  model(settings: { model: string }, open: () => Promise<OpenedModel>): Promise<OpenedModel>;
  shell(settings: { run: string; fence: Fence }, open: () => Shell): Promise<Shell>;
  /** For any other part, such as a server. The keeper closes it. */
  readonly part?: <Part extends Closable>(name: string, settings: object, open: () => Part) => Part;
}

export interface Closable {
  close(): Promise<void>;
}

/** What a command may not change. A job keeps the one that it began with. */
export interface Fence extends Pick<Boundaries, 'write' | 'protect'> {
  readonly readOnly: readonly string[];
}

/** All that decides which parts a run gets. */
export interface Blueprint {
  readonly run: string;
  readonly place: Place;
  readonly setup: Setup;
  readonly contract: Contract;
  readonly config: Config;
  readonly charter?: Charter;
  /** A model that is open already, and is its owner's to close. */
  readonly lent?: Pick<Ports, 'model' | 'window'>;
  /** For work that must call no model, and so needs no key. */
  readonly withoutModel?: boolean;
  readonly keeper?: Keeper;
  /** An editor's, in the form of `.mcp.json`. */
  readonly mcpServers?: JsonObject;
  readonly surroundings: Surroundings;
  readonly notice: (text: string) => void;
}

export interface Parts extends Omit<Ports, 'journal'> {
  readonly priced: boolean;
  close(): Promise<void>;
}
