import type { RequestOptions } from '@modelcontextprotocol/client';
import type { Connection } from './connection.ts';
import type { Form, Reply } from './form.ts';

/**
 * A request on the wire. In the old protocol a server asks for input in the middle of one. That
 * pauses it, and it can go on for as long as the server keeps waiting.
 */
export class Flight<Result> {
  isOver = false;
  /** The server has seen this request before. */
  readonly isRepeat: boolean;
  readonly #connection: Connection;
  readonly #withdrawal = new AbortController();
  readonly #result: Promise<{ result: Result }>;
  #question: PromiseWithResolvers<Reply> | undefined;

  constructor(
    connection: Connection,
    isRepeat: boolean,
    send: (options: RequestOptions) => Promise<Result>,
  ) {
    this.isRepeat = isRepeat;
    this.#connection = connection;
    const options = { ...connection.limits(this.#withdrawal.signal), allowInputRequired: true };
    this.#result = send(options).then((result) => ({ result }));
    this.#result.catch(() => undefined).finally(() => this.withdraw());
  }

  /** Up to its result, or to a question that `known` has no reply to. `reply` ends a pause. */
  async follow(
    signal: AbortSignal,
    known: (form: Form) => Reply | undefined,
    reply?: Reply,
  ): Promise<{ result: Result } | { form: Form }> {
    const asked = Promise.withResolvers<{ form: Form }>();
    const respond = async (form: Form): Promise<Reply> => {
      const earlier = known(form);
      if (earlier) return earlier;
      asked.resolve({ form });
      return (this.#question = Promise.withResolvers()).promise;
    };
    const withdraw = (): void => this.withdraw();
    signal.addEventListener('abort', withdraw);
    this.#connection.respondents.add(respond);
    if (signal.aborted) withdraw();
    if (reply) this.#question?.resolve(reply);
    try {
      return await Promise.race([this.#result, asked.promise]);
    } finally {
      this.#connection.respondents.delete(respond);
      signal.removeEventListener('abort', withdraw);
    }
  }

  withdraw(): void {
    this.isOver = true;
    this.#withdrawal.abort();
    // Any reply, even "cancel", would let the tool go on without the user.
    this.#question?.reject(new Error('The user has not answered yet.'));
  }
}
