// Opens a stage, given a runtime. Finding the runtime is open.ts's business, or a bundler's.
import { gatherFiles } from "../runtime/files.js";
import { Client } from "./client.js";
import { inThisThread, inWorker } from "./local.js";
import { Stage } from "./stage.js";

export type Bytes = ArrayBuffer | ArrayBufferView;

export interface StartOptions {
  /** The root layer's path among `files`. */
  fileName?: string;
  /** The files that it refers to, by relative path. No others are read. */
  files?: Record<string, Bytes>;
  /** Whether a file that is not where its path says is looked for by its name. The default is true. */
  resolveByFileName?: boolean;
  /** Aborting ends the opening, or later disposes of the stage. */
  signal?: AbortSignal;
}

export interface Runtime {
  /** scrim-stage.wasm. */
  module: WebAssembly.Module | Promise<WebAssembly.Module>;
  /** Starts scrim-stage.worker.js, which the stage then owns. Without it, the work is done in this thread. */
  createWorker?: () => Worker;
}

function copy(bytes: Bytes): Uint8Array {
  if (!ArrayBuffer.isView(bytes)) return new Uint8Array(bytes).slice();
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice();
}

/** Calls `abort` if the signal fires before `done` settles. */
function watch(
  signal: AbortSignal | undefined,
  done: Promise<unknown>,
  abort: (reason: Error) => void,
): void {
  const listener = () => {
    abort(signal?.reason as Error);
  };
  const forget = () => signal?.removeEventListener("abort", listener);
  signal?.addEventListener("abort", listener);
  done.then(forget, forget);
}

/** The bytes are copied before this returns, and stay the caller's. */
export async function startStage(bytes: Bytes, options: StartOptions, runtime: Runtime): Promise<Stage> {
  const { fileName = "stage.usd", resolveByFileName = true, signal } = options;
  const compiling = Promise.resolve(runtime.module);
  compiling.catch(() => undefined); // Reported below, unless something else fails first.
  signal?.throwIfAborted();
  const sidecars = Object.entries(options.files ?? {}).map(([name, file]) => [name, copy(file)] as const);
  const files = gatherFiles({ fileName, bytes: copy(bytes), files: Object.fromEntries(sidecars) });
  const [path = fileName] = files.keys();
  const module = await new Promise<WebAssembly.Module>((resolve, reject) => {
    watch(signal, compiling, reject);
    compiling.then(resolve, reject);
  });
  signal?.throwIfAborted();

  const setup = { module, files, resolveByFileName };
  const client = new Client(
    runtime.createWorker ? inWorker(setup, runtime.createWorker()) : inThisThread(setup),
  );
  watch(signal, client.closed, client.close.bind(client));
  try {
    const { doc, source_error } = await client.call("document.open", { path });
    if (source_error) throw new Error(source_error);
    // With a root named, a `defaultPrim` that leads nowhere does not fail the mount.
    await client.call("world.mount", { doc, root: "/" });
    return new Stage(client, doc);
  } catch (error) {
    client.close();
    throw error;
  }
}
