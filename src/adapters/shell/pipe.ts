import type { ChildProcess } from 'node:child_process';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { type OnReadOpts, Socket, type SocketConstructorOpts } from 'node:net';
import { within } from './waiting.ts';

/** How long to wait, after the shell's exit, for the last words of a child such as `>(tee log)`. */
const GRACE = 50;
/** Enough reads to empty the largest pipe. The bound is for a child that keeps filling it. */
const LAST_READS = 32;

/** Every read is handled before the next, so all commands can share one buffer. */
const buffer = Buffer.allocUnsafe(64 * 1024);

export type Sink = (chunk: Buffer) => void;

/** Carries a command's output to a sink, for as long as anything writes it. */
export interface Pipe {
  /** What the command gets as both its output streams. */
  readonly stdio: number | 'pipe';
  /** Settles when the last writer has gone. */
  readonly ended: Promise<void>;
  attach(child: ChildProcess): void;
  /** After the shell's exit: delivers all that it wrote. */
  flush(): Promise<void>;
  close(): void;
}

/**
 * A real pipe. Node's own are sockets, on which `echo > /dev/stderr` fails, and which allocate
 * a buffer for each read. `release` is called once the FIFO is empty and has no writer.
 */
export function openFifo(path: string, sink: Sink, release: () => void): Pipe {
  const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  let writer: number | undefined = openSync(path, constants.O_WRONLY);
  const { promise: ended, resolve } = Promise.withResolvers<void>();

  const deliver = (count: number): boolean => {
    sink(buffer.subarray(0, count));
    return true;
  };
  const options: SocketConstructorOpts & { onread: OnReadOpts } = {
    fd: reader,
    writable: false,
    onread: { buffer, callback: deliver },
  };
  const socket = new Socket(options).unref();

  const closeWriter = (): void => {
    if (writer !== undefined) closeSync(writer);
    writer = undefined;
  };
  const close = (): void => {
    closeWriter();
    socket.destroy();
    resolve();
  };
  const finish = (): void => {
    if (socket.destroyed) return;
    close();
    release();
  };
  const readWhatIsThere = (): void => {
    for (let reads = 0; reads < LAST_READS && !socket.destroyed; reads++) {
      const count = readNow(reader);
      if (count === undefined) return;
      if (count === 0) finish();
      else deliver(count);
    }
  };
  socket.on('end', finish).on('error', close).resume();

  return {
    stdio: writer,
    ended,
    attach: closeWriter,
    async flush() {
      readWhatIsThere();
      if (socket.destroyed) return;
      await within(GRACE, ended);
      readWhatIsThere();
    },
    close,
  };
}

/** Undefined where nothing is there yet. */
function readNow(fd: number): number | undefined {
  try {
    return readSync(fd, buffer);
  } catch {
    return undefined;
  }
}

/** Node's own pipes, for where there are no FIFOs. */
export function openStreams(sink: Sink): Pipe {
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  let streams: Socket[] = [];
  return {
    stdio: 'pipe',
    ended,
    attach(child) {
      streams = [child.stdout, child.stderr].filter((stream) => stream instanceof Socket);
      for (const stream of streams) stream.on('data', sink).on('error', resolve).unref();
      child.once('close', () => resolve());
    },
    async flush() {
      await within(GRACE * 4, ended);
    },
    close() {
      for (const stream of streams) stream.destroy();
      resolve();
    },
  };
}
