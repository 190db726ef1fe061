// Drives bridge.c. Each stage has an instance of its own, so dropping it gives all of its memory back.
import { Heap, type HeapExports, wasiImports } from "../runtime/heap.js";

interface Bridge extends HeapExports {
  scrim_start(files: number, count: number, nameFallback: boolean): number;
  scrim_dispatch(session: number, message: number, size: number): void;
}

/** All that an engine starts from. It can be posted to a worker. */
export interface Setup {
  module: WebAssembly.Module;
  files: Map<string, Uint8Array>;
  resolveByFileName: boolean;
}

/** Answers one message. If it throws, the engine is spoilt. */
export type Engine = (request: string) => void;

/** Empties `files`, so that they are not held twice. `emit` must not call the engine. */
export async function startEngine(
  { module, files, resolveByFileName }: Setup,
  emit: (message: string | ArrayBuffer) => void,
): Promise<Engine> {
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  let failure = "";
  let hear: (text: string) => void = (text) => (failure = text);
  const instance = await WebAssembly.instantiate(module, {
    wasi_snapshot_preview1: wasiImports(module, () => heap),
    scrim: {
      text(pointer: number, size: number) {
        hear(decoder.decode(heap.view(pointer, size)));
      },
      patch(pointer: number, size: number) {
        emit(heap.view(pointer, size).slice().buffer);
      },
    },
  });
  const bridge = instance.exports as unknown as Bridge;
  const heap: Heap = new Heap(bridge);
  const session = bridge.scrim_start(heap.copyFiles(files), files.size, resolveByFileName);
  files.clear();
  if (!session) throw new Error(failure);
  hear = emit;
  return (request) => {
    const bytes = encoder.encode(request);
    bridge.scrim_dispatch(session, heap.copy(bytes, "the request"), bytes.length);
  };
}
