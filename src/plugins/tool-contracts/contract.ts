import type { CallContext, Json, JsonObject, Tool } from '../../api.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Endpoint {
  readonly method: string;
  readonly url: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Json;
  /** Sending it twice does no more than sending it once. */
  readonly idempotent?: boolean;
}

export interface Paging {
  readonly by: 'cursor' | 'page' | 'link';
  /** The name under which the cursor or the page's number is sent. */
  readonly param: string;
  readonly first: number;
  /** Items that one call gives the model. */
  readonly limit: number;
  /** These three are dotted paths into a page. */
  readonly items?: string;
  readonly next?: string;
  readonly total?: string;
}

/** A call, and what must come of it. */
export interface Example {
  readonly name?: string;
  readonly input: JsonObject;
  readonly contains?: readonly string[];
  readonly json?: Json;
  readonly error?: string;
}

/** A contract's file, parsed. It is plain JSON, so that it can be cached. */
export interface ToolContract extends Pick<Tool, 'name' | 'description' | 'input' | 'permission'> {
  readonly confirmation: boolean;
  /** Milliseconds for a whole call, with its pages and retries. */
  readonly timeout: number;
  /** The advice for each code. */
  readonly errors: Readonly<Record<string, string>>;
  /** The variables that it uses, and the model must not see. */
  readonly credentials: readonly string[];
  readonly examples: readonly Example[];
  readonly paging?: Paging;
  /** Exactly one of these three is there. */
  readonly command?: readonly string[];
  readonly module?: string;
  readonly http?: Endpoint;
}

export interface ShelvedContract extends ToolContract {
  readonly path: string;
  /** The project, repository or pack that it belongs to. */
  readonly root: string;
}

/** What one run of the command, or one request, gave. */
export interface Page {
  readonly text: string;
  /** The address of the next page, from a Link header. */
  readonly link?: string;
}

/** The argument that a paged tool has beside its own. */
export const SKIP = 'skip';

/** A call under way. */
export interface Call {
  readonly contract: ShelvedContract;
  readonly env: Environment;
  readonly run: CallContext;
  /** The run's, which the contract's time limit ends as well. */
  readonly signal: AbortSignal;
  readonly deadline: number;
}
