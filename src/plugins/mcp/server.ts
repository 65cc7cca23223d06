import { ToolError } from '../../api.ts';
import type { Connection } from './connection.ts';
import type { Entry } from './entries.ts';
import { type Listing, readListing, writeListing } from './listing.ts';
import type { Site } from './options.ts';
import { ADVICE } from './wording.ts';

/** After these the connection is as good as before. */
const ANSWERED = ['server_refused', 'access_denied', 'login_needed'];

/** A configured server. It starts on first use, and again on the first use after a failure. */
export class Server {
  readonly entry: Entry;
  listing: Listing | undefined;
  readonly #site: Site;
  #current: Connection | undefined;
  #readying: Promise<Connection> | undefined;
  #isClosed = false;

  constructor(entry: Entry, site: Site) {
    this.entry = entry;
    this.#site = site;
    this.listing = readListing(entry, site);
  }

  /** It runs, and has said that its lists have changed. */
  get hasNews(): boolean {
    return this.#current?.isOutdated === true && !this.#current.isClosed;
  }

  /** A live connection, with `listing` up to date. An abort ends the wait, and not the start. */
  ready(signal?: AbortSignal): Promise<Connection> {
    signal?.throwIfAborted();
    this.#readying ??= this.#makeReady().finally(() => (this.#readying = undefined));
    const aborted = Promise.withResolvers<never>();
    const abort = (): void => aborted.reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    return Promise.race([this.#readying, aborted.promise]).finally(() =>
      signal?.removeEventListener('abort', abort),
    );
  }

  async use<Value>(
    work: (live: Connection) => Promise<Value>,
    signal?: AbortSignal,
  ): Promise<Value> {
    const attempt = async (): Promise<Value> => {
      const connection = await this.ready(signal);
      return work(connection).catch((error: unknown) => {
        signal?.throwIfAborted();
        return this.#fail(connection, error);
      });
    };
    // A server turns away a session that it has forgotten before it does anything.
    return attempt().catch((error: unknown) => {
      if (error instanceof ToolError && error.type === 'session_ended') return attempt();
      throw error;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#current?.close();
  }

  async #makeReady(): Promise<Connection> {
    const connection = this.#current?.isClosed === false ? this.#current : await this.#start();
    if (!connection.isOutdated) return connection;
    connection.isOutdated = false;
    try {
      this.listing = await connection.listing();
    } catch (error) {
      const failure = connection.failure(error, 'start');
      await connection.close();
      throw failure;
    }
    writeListing(this.listing, this.entry, this.#site);
    return connection;
  }

  async #start(): Promise<Connection> {
    const { name, unset, source } = this.entry;
    if (unset.length > 0) {
      const message = `The MCP server "${name}" needs ${unset.join(', ')} in the environment, as ${source.path} says.`;
      throw new ToolError('not_configured', message, { suggestion: ADVICE.tellUser });
    }
    const [{ Connection }] = await Promise.all([import('./connection.ts'), this.#current?.close()]);
    if (this.#isClosed) throw new Error(`The MCP server "${name}" is no longer in use.`);
    const connection = (this.#current = new Connection(this.entry, this.#site));
    try {
      await connection.open();
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  async #fail(connection: Connection, error: unknown): Promise<never> {
    const failure = connection.failure(error, 'request');
    if (!ANSWERED.includes(failure.type)) await connection.close();
    throw failure;
  }
}
