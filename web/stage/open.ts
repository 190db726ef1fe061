// openStage: a live stage from files in memory, with the runtime that lies beside this script.
import { compile } from "../runtime/compile.js";
import type { Stage } from "./stage.js";
import { type Bytes, startStage, type StartOptions } from "./start.js";

export interface OpenOptions extends StartOptions {
  /** Where scrim-stage.wasm and scrim-stage.worker.js are, if not beside this script. */
  wasmUrl?: string | URL;
  workerUrl?: string | URL;
}

const compiled = new Map<string, Promise<WebAssembly.Module>>();

async function compileFile(url: URL): Promise<WebAssembly.Module> {
  const name = "node:fs/promises"; // In a variable, so that bundlers for the browser leave it alone.
  const fs = (await import(name)) as typeof import("node:fs/promises");
  return WebAssembly.compile(new Uint8Array(await fs.readFile(url)));
}

/** Stages share it, so an abort leaves its download running. */
function load(url: URL): Promise<WebAssembly.Module> {
  const module =
    compiled.get(url.href) ?? (url.protocol === "file:" ? compileFile(url) : compile(url, "scrim_dispatch"));
  compiled.set(url.href, module);
  module.catch(() => compiled.delete(url.href));
  return module;
}

/** A page may start a worker only from its own origin, but that worker may import from any. */
function startWorker(url: URL): Worker {
  if (url.origin === location.origin) return new Worker(url, { type: "module" });
  const stub = URL.createObjectURL(
    new Blob([`import ${JSON.stringify(url.href)};`], { type: "text/javascript" }),
  );
  try {
    return new Worker(stub, { type: "module" });
  } finally {
    URL.revokeObjectURL(stub);
  }
}

/** Opens a root layer or a package: in a worker in a browser, and otherwise in this thread. */
export async function openStage(bytes: Bytes, options: OpenOptions = {}): Promise<Stage> {
  const inBrowser = typeof Worker === "function" && typeof location === "object";
  const locate = (given: string | URL | undefined, name: string) =>
    new URL(given ?? name, given && inBrowser ? location.href : import.meta.url);
  return startStage(bytes, options, {
    module: load(locate(options.wasmUrl, "scrim-stage.wasm")),
    createWorker: inBrowser
      ? () => startWorker(locate(options.workerUrl, "scrim-stage.worker.js"))
      : undefined,
  });
}
