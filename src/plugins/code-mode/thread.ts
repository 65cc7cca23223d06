/** Holds QuickJS, in a thread of its own: no loop in the code can keep Waymark from ending it. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { fixChance, offerTools } from './prelude.ts';
import { FILE, LIMITS, type Origin, type Response, type Turn } from './protocol.ts';

/** Node has it, and its types don't. */
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

const PAGES_PER_MEGABYTE = 16;
const STACK_BYTES = 512 * 1024;

async function openEngine(): Promise<QuickJSContext> {
  // QuickJS's own limit on memory does not hold, so the memory that it runs in is capped.
  const wasmMemory = new WebAssembly.Memory({
    initial: 16 * PAGES_PER_MEGABYTE,
    maximum: LIMITS.megabytes * PAGES_PER_MEGABYTE,
  });
  const wasmBinary = new Uint8Array(readFileSync(join(import.meta.dirname, 'quickjs.wasm'))).buffer;
  const module = await newQuickJSWASMModuleFromVariant(
    newVariant(variant, { wasmBinary, wasmMemory }),
  );
  return module.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext();
}

async function serve(origin: Origin): Promise<void> {
  const engine = await openEngine();
  const chance = JSON.stringify({ ...origin, code: '' });
  const prelude = `(${offerTools.toString()})((${fixChance.toString()})(${chance}))`;
  const controls = engine.evalCode(prelude, 'prelude.js').unwrap();
  const control = (name: string, ...given: QuickJSHandle[]): string =>
    engine.callMethod(controls, name, given).unwrap().consume(engine.getString.bind(engine));
  let timeLeft = LIMITS.time;

  function takeTurn(act: () => void): void {
    const deadline = performance.now() + timeLeft;
    let isLate = false;
    // Just once, so that the error can still be read. It tells where the time ran out.
    engine.runtime.setInterruptHandler(() => !isLate && (isLate = performance.now() > deadline));
    let turn: Turn;
    try {
      act();
      engine.runtime.executePendingJobs().unwrap();
      turn = JSON.parse(control('collect')) as Turn;
    } catch (error) {
      const { stack = '' } = ((error as Error).cause ?? {}) as Partial<Error>;
      turn = { requests: [], thrown: { message: String(error), stack } };
    }
    timeLeft = deadline - performance.now();
    parentPort?.postMessage({ ...turn, isLate: timeLeft < 0 } satisfies Turn);
  }

  takeTurn(() => {
    const main = engine.evalCode(`(async function () {${origin.code}\n})`, FILE, {
      type: 'global',
    });
    control('start', main.unwrap());
  });
  parentPort?.on('message', (response: Response) => {
    takeTurn(() => {
      engine.newString(JSON.stringify(response)).consume((text) => control('respond', text));
    });
  });
}

void serve(workerData as Origin);
