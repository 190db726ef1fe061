// The runtime's files and threads in a page or a worker.
import { compile } from "../runtime/compile.js";
import { type Host, RUNTIMES, type RuntimeName, compileOnce, fileIn } from "./host.js";

// Bundlers find, copy and rename assets by this exact spelling.
const BUNDLED = {
  extract: {
    wasm: () => new URL("./babylon-usd-importer.wasm", import.meta.url),
    worker: () => new URL("./scrim-extract.worker.js", import.meta.url),
  },
  stage: {
    wasm: () => new URL("./scrim-stage.wasm", import.meta.url),
    worker: () => new URL("./scrim-stage.worker.js", import.meta.url),
  },
};

function locate(runtime: RuntimeName, part: "wasm" | "worker", base: string | URL | undefined): URL {
  if (base !== undefined) return fileIn(base, RUNTIMES[runtime][part], location.href);
  // Vite's development server moves a package's code into its cache, and leaves the assets behind.
  return new URL(BUNDLED[runtime][part]().href.replace(/\/\.vite\/deps\//, "/scrim-usd/dist/"));
}

const compiled = compileOnce(compile);

export const host: Host = {
  compile: (runtime, base) => compiled(locate(runtime, "wasm", base), RUNTIMES[runtime].exported),

  hasWorkers: typeof Worker !== "undefined",

  spawn(runtime, base, listener) {
    const url = locate(runtime, "worker", base);
    // A worker must be of the page's origin, but may import from another.
    const stub =
      url.origin === location.origin
        ? undefined
        : URL.createObjectURL(new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" }));
    const release = () => {
      if (stub) URL.revokeObjectURL(stub);
    };
    let worker: Worker;
    try {
      worker = new Worker(stub ?? url, { type: "module" });
    } catch (error) {
      release();
      throw error;
    }
    worker.onmessage = ({ data }) => {
      listener.onMessage(data as never);
    };
    worker.onerror = worker.onmessageerror = (event: Event) => {
      event.preventDefault();
      listener.onError(
        new Error((event as Partial<ErrorEvent>).message ?? `Cannot load the worker ${url.href}`),
      );
    };
    return {
      post(message, transfer = []) {
        worker.postMessage(message, transfer);
      },
      stop() {
        worker.terminate();
        release();
      },
    };
  },
};
