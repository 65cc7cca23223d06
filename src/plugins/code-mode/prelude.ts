import type { Origin, Request, Response, Turn } from './protocol.ts';

/** What the thread outside can do to the code. Only JSON passes between them. */
export interface Controls {
  start(main: () => Promise<unknown>): void;
  respond(response: string): void;
  collect(): string;
}

// These functions run inside QuickJS, where they arrive as text: they can use nothing of this file.

/** Makes the clock and the dice give the same in every replay. Returns a way to set the clock. */
export function fixChance({ seed, began }: Origin): (time: number) => void {
  let clock = began;
  // Each look takes a millisecond, so that a loop which waits for a time ends.
  const now = (): number => clock++;
  const RealDate = Date;
  RealDate.now = now;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, given, made) =>
      Reflect.construct(target, given.length > 0 ? given : [now()], made),
    apply: () => new RealDate(now()).toString(),
  });
  Object.assign(globalThis, { performance: { now: () => now() - began } });

  // A counter, with its bits mixed by MurmurHash3's finaliser.
  let counter = seed;
  Math.random = () => {
    counter = (counter + 0x9e3779b9) | 0;
    const once = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return ((twice ^ (twice >>> 16)) >>> 0) / 2 ** 32;
  };
  return (time) => void (clock = Math.max(clock, time));
}

export function offerTools(setClock: (time: number) => void): Controls {
  const { parse, stringify } = JSON;
  const waiting: ((response: Response) => void)[] = [];
  let requests: Request[] = [];
  let ending: Omit<Turn, 'requests'> = {};

  function call(tool: string, input: unknown = {}): Promise<unknown> {
    // Made now, while the stack still shows the line of the call.
    const failure = new Error();
    requests.push({ tool, input: stringify(input) ?? 'null', stack: failure.stack ?? '' });
    return new Promise((resolve, reject) => {
      waiting.push((response) => {
        if ('json' in response) {
          setClock(response.at);
          return resolve(parse(response.json));
        }
        const { error, text } = response;
        reject(Object.assign(failure, { name: 'ToolError', error_type: error, message: text }));
      });
    });
  }

  const isName = (key: unknown): key is string =>
    typeof key === 'string' && key !== 'then' && key !== 'toJSON';
  const tools = new Proxy(
    {},
    { get: (_, key) => (isName(key) ? (input: unknown) => call(key, input) : undefined) },
  );
  const console = new Proxy({}, { get: () => () => undefined });
  Object.assign(globalThis, { tools, console });
  // The code can't always know whether a result has been parsed already.
  JSON.parse = (text: unknown, reviver) =>
    typeof text === 'object' ? text : parse(text as string, reviver);

  function writable(_key: string, value: unknown): unknown {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    return typeof value === 'bigint' || value instanceof Error ? String(value) : value;
  }
  const write = (value: unknown): string =>
    typeof value === 'string' ? value : (stringify(value, writable) ?? '');

  return {
    start(main) {
      main()
        .then((value) => (ending = { returned: write(value) }))
        .catch((error?: Error) => {
          const message = error instanceof Error ? String(error) : `Thrown: ${write(error)}`;
          ending = { thrown: { message, stack: String(error?.stack) } };
        });
    },
    respond: (response) => waiting.shift()?.(parse(response)),
    collect() {
      const turn = stringify({ requests, ...ending });
      requests = [];
      return turn;
    },
  };
}
