/** One live connection to a server, in the newest protocol that both sides speak. */

import {
  type Client,
  type RequestOptions,
  SSEClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import type { ToolError } from '../../api.ts';
import type { Entry } from './entries.ts';
import { failureOf } from './failures.ts';
import type { Form, Reply } from './form.ts';
import { HttpTransport, LenientClient } from './leniency.ts';
import type { Listing } from './listing.ts';
import { bearerOf } from './oauth.ts';
import type { Site } from './options.ts';
import { allPages, type Page, pageIn } from './paging.ts';
import { StdioTransport } from './stdio.ts';

const TO_START = 30_000;
const TO_ANSWER = 120_000;
/** Some old servers meet a question about the protocol with silence. */
const TO_NAME_PROTOCOL = 5000;
const TO_SAY_GOODBYE = 1000;

/** The SDK's own check would refuse a whole list for one flawed item. */
const AS_SENT = {
  '~standard': { version: 1, vendor: 'waymark', validate: (value: unknown) => ({ value }) },
} as const;

type ListName = 'tools' | 'prompts' | 'resources' | 'resourceTemplates';

/** Answers a request for input that arrives while a call is under way. */
export type Respondent = (form: Form) => Promise<Reply>;

export class Connection {
  readonly client: Client;
  /** One for each call under way. */
  readonly respondents = new Set<Respondent>();
  /** Requests whose question is with the user. */
  readonly paused = new Map<string, { withdraw(): void }>();
  /** The server's lists have not been fetched since they last changed. */
  isOutdated = true;
  isClosed = false;
  readonly #entry: Entry;
  readonly #site: Site;
  #transport: Transport | undefined;

  constructor(entry: Entry, site: Site) {
    this.#entry = entry;
    this.#site = site;
    const onChanged = (): void => void (this.isOutdated = true);
    const change = { autoRefresh: false, debounceMs: 0, onChanged };
    const probe = entry.address.type === 'stdio' ? { timeoutMs: this.#probeTime } : {};
    this.client = new LenientClient(
      { name: 'waymark', version: site.version },
      {
        capabilities: { elicitation: { form: {} } },
        versionNegotiation: { mode: entry.address.type === 'sse' ? 'legacy' : 'auto', probe },
        inputRequired: { autoFulfill: false },
        listChanged: { tools: change, prompts: change },
        logger: {},
      },
    );
    // Some servers report a change without having said that they would.
    this.client.setNotificationHandler('notifications/tools/list_changed', onChanged);
    this.client.setRequestHandler('elicitation/create', ({ params }) => {
      // The old protocol doesn't say which call asks, and a guess could repeat the wrong one.
      const [only, other] = this.respondents;
      if (!only || other) throw new Error('The user can be asked only during one call at a time.');
      return only(params as Form);
    });
  }

  get #probeTime(): number {
    return Math.min(TO_NAME_PROTOCOL, (this.#entry.timeout ?? TO_START) / 2);
  }

  async open(): Promise<void> {
    const timeout = this.#entry.timeout ?? TO_START;
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => late.reject(new DOMException('', 'TimeoutError')), timeout);
    try {
      await Promise.race([this.#connect(timeout), late.promise]);
      this.client.onclose = () => void (this.isClosed = true);
    } catch (error) {
      throw this.failure(error, 'start', timeout);
    } finally {
      clearTimeout(timer);
    }
  }

  async #connect(timeout: number): Promise<void> {
    try {
      await this.client.connect(this.#newTransport(), { timeout });
    } catch (error) {
      // Other old servers exit on any first message but `initialize`.
      const used = this.#transport;
      if (!(used instanceof StdioTransport && used.fate)) throw error;
      await used.close();
      if (this.isClosed) throw error;
      await this.client.connect(this.#newTransport(), { timeout, prior: { kind: 'legacy' } });
    }
  }

  #newTransport(): Transport {
    const { address } = this.#entry;
    if (address.type === 'stdio')
      return (this.#transport = new StdioTransport(address, this.#site));
    const hasOwnKey = Object.keys(address.headers).some((name) => /^authorization$/i.test(name));
    const options = {
      requestInit: { headers: address.headers },
      authProvider: hasOwnKey ? undefined : bearerOf(address, this.#site),
    };
    const Kind = address.type === 'sse' ? SSEClientTransport : HttpTransport;
    return (this.#transport = new Kind(new URL(address.url), options));
  }

  /** A server that reports progress gets its time anew. */
  limits(signal?: AbortSignal): RequestOptions & { timeout: number } {
    const timeout = this.#entry.timeout ?? TO_ANSWER;
    return { signal, timeout, resetTimeoutOnProgress: true, onprogress: () => {} };
  }

  failure(error: unknown, during: 'start' | 'request', timeout = this.limits().timeout): ToolError {
    const program = this.#transport instanceof StdioTransport ? this.#transport : undefined;
    return failureOf(error, { entry: this.#entry, site: this.#site, during, timeout, program });
  }

  async listing(): Promise<Listing> {
    const offered = this.client.getServerCapabilities() ?? {};
    const none = { items: [], isCut: false };
    const [tools, prompts] = await Promise.all([
      offered.tools ? this.list<Listing['tools'][number]>('tools') : none,
      // Tools are worth having without the prompts.
      offered.prompts ? this.list<Listing['prompts'][number]>('prompts').catch(() => none) : none,
    ]);
    return {
      at: Date.now(),
      tools: tools.items,
      prompts: prompts.items,
      hasResources: offered.resources !== undefined,
      isCut: tools.isCut || prompts.isCut,
    };
  }

  /** One time limit holds for all of its pages. */
  list<Item extends { name: string; uri?: string }>(
    name: ListName,
  ): Promise<{ items: Item[]; isCut: boolean }> {
    const method =
      name === 'resourceTemplates' ? 'resources/templates/list' : (`${name}/list` as const);
    const deadline = Date.now() + (this.#entry.timeout ?? TO_START);
    const pageAt = async (cursor?: string): Promise<Page<Item>> => {
      const timeout = Math.max(1, deadline - Date.now());
      const page = await this.client.request({ method, params: { cursor } }, AS_SENT, { timeout });
      return pageIn<Item>(page, name);
    };
    return allPages(pageAt, (item) => item.uri ?? item.name);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const request of this.paused.values()) request.withdraw();
    const transport = this.#transport;
    if (transport instanceof HttpTransport) {
      const impatience = setTimeout(() => void transport.close(), TO_SAY_GOODBYE);
      await transport.terminateSession().catch(() => undefined);
      clearTimeout(impatience);
    }
    await transport?.close();
  }
}
