import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { codeOf, messageOf } from '../../api.ts';
import { lastChars } from '../../machinery/clip.ts';
import type { Local } from './entries.ts';
import type { Site, Tether } from './options.ts';

/** What a server gets of Waymark's environment. Its entry must name anything else. */
const INHERITED =
  /^(HOME|PATH|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|(LOCAL)?APPDATA|COMSPEC|PATHEXT|PROGRAMFILES|SYSTEM(ROOT|DRIVE)|USER(NAME|PROFILE))$/i;
const LONGEST_MESSAGE = 64 * 1024 * 1024;
const KEPT_OF_STDERR = 16_000;
/** Milliseconds for the last output of a server whose children hold its pipes open. */
const LAST_WORDS = 200;

/** Unlike the SDK's own, it starts a server once, and ends all of its processes. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server wrote there. The SDK knows stdio by this and `pid`. */
  stderr = '';
  pid: number | undefined;
  /** Why the server is gone, if it went by itself. */
  fate: string | undefined;
  readonly #launch: () => ReturnType<Tether>;
  readonly #buffer = new ReadBuffer({ maxBufferSize: LONGEST_MESSAGE });
  #program: ReturnType<Tether> | undefined;
  #closing: Promise<void> | undefined;

  constructor({ command, args, env, cwd = '.' }: Local, site: Site) {
    const inherited = Object.entries(site.env).filter(([name]) => INHERITED.test(name));
    const folder = resolve(site.workspace, cwd);
    const options = { cwd: folder, env: { ...Object.fromEntries(inherited), ...env } };
    this.#launch = () =>
      site.tether([command, ...args], options).catch((error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error;
        if (!existsSync(folder)) throw new Error(`its "cwd", ${folder}, does not exist`);
        throw new Error(`the program "${command}" was not found from ${folder}`);
      });
  }

  async start(): Promise<void> {
    const { child } = await (this.#program = this.#launch());
    this.pid = child.pid;
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = lastChars(this.stderr + text, KEPT_OF_STDERR);
    });
    child.once('exit', (code, signal) => {
      const end = (): void => this.#end(`it exited with ${signal ?? `code ${code}`}`);
      child.once('close', end);
      setTimeout(end, LAST_WORDS).unref();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.fate) throw new Error(this.fate);
    (await this.#program)?.child.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closing ??= (async () => {
      const program = await this.#program?.catch(() => undefined);
      this.onclose?.();
      await program?.end();
    })();
    return this.#closing;
  }

  #end(fate: string): void {
    if (!this.#closing) this.fate = fate;
    void this.close();
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch (error) {
      return this.#end(`it sent too long a message (${messageOf(error)})`);
    }
    for (let message = this.#next(); message; message = this.#next()) this.onmessage?.(message);
  }

  #next(): JSONRPCMessage | null {
    for (;;) {
      try {
        return this.#buffer.readMessage();
      } catch {
        // Many servers log to stdout, some of them in JSON.
      }
    }
  }
}
