import type { JsonObject } from '../../core/json.ts';
import type { PluginProvider } from '../../core/plugin-ports.ts';
import type { Model } from '../../core/ports.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** US dollars for a million tokens. */
export interface Rates {
  readonly input: number;
  readonly output: number;
  readonly cached?: number;
  readonly cacheWrite?: number;
}

export interface ModelOverrides {
  readonly contextWindow?: number;
  readonly maxOutput?: number;
  readonly toolCalls?: 'native' | 'text';
  readonly baseUrl?: string;
  /** Milliseconds. */
  readonly idleTimeout?: number;
  readonly extraBody?: JsonObject;
  readonly price?: Rates;
}

export interface ModelChoice {
  /** `PROVIDER/ID`. The next three apply to it alone, and beat its entry in `models`. */
  readonly model: string;
  readonly baseUrl?: string;
  readonly contextWindow?: number;
  readonly toolCalls?: 'native' | 'text';
  readonly fallback?: string;
  /** From config, by `PROVIDER/ID`. */
  readonly models: Readonly<Record<string, ModelOverrides>>;
}

export interface Surroundings {
  readonly env: Environment;
  /** Waymark's home. */
  readonly home: string;
  /** Those of plugins. The last of a name counts, before the built-in one. */
  readonly providers?: readonly PluginProvider[];
  /** False where nobody can be asked. */
  consent(question: string): Promise<boolean>;
  onDownload(label: string, done: number, total: number): void;
}

export interface FoundModel {
  readonly model: string;
  readonly baseUrl?: string;
}

export interface SizedModel {
  readonly model: Model;
  /** In tokens. */
  readonly window: number;
}

export interface OpenedModel extends SizedModel {
  /** Whether every reply will have a cost, the fallback's too. */
  readonly priced: boolean;
}
