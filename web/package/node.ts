// The runtime's files and threads in Node.
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";

import { type Host, MODULES, WORKERS, compileOnce, fileIn } from "./host.js";

function locate(name: string, base: string | URL = new URL(".", import.meta.url)): URL {
  const isUrl = base instanceof URL || base.startsWith("file:");
  return fileIn(isUrl ? base : pathToFileURL(base), name, import.meta.url);
}

const compiled = compileOnce(async (url) => WebAssembly.compile(new Uint8Array(await readFile(url))));

export const host: Host = {
  compile: (module, base) => compiled(locate(MODULES[module].file, base), MODULES[module].exported),

  hasWorkers: true,

  spawn(runtime, base, listener) {
    // Flags such as --input-type and --inspect-brk are the program's, and would stop the thread.
    const worker = new Worker(new URL("./node-thread.js", import.meta.url), {
      workerData: locate(WORKERS[runtime], base).href,
      execArgv: [],
    });
    worker.on("message", (message) => {
      listener.onMessage(message as never);
    });
    worker.on("error", (error) => {
      listener.onError(error);
    });
    return {
      post(message, transfer) {
        worker.postMessage(message, transfer);
      },
      stop: () => void worker.terminate(),
    };
  },
};
