// The runtime's files and threads in a page or a worker.
import { compile } from "../runtime/compile.js";
import { type Host, MODULES, WORKERS, compileOnce, fileIn } from "./host.js";

// Bundlers find, copy and rename assets by this exact spelling.
const BUNDLED_MODULES = {
  extract: () => new URL("./babylon-usd-importer.wasm", import.meta.url),
  extras: () => new URL("./scrim-extras.wasm", import.meta.url),
  stage: () => new URL("./scrim-stage.wasm", import.meta.url),
};
const BUNDLED_WORKERS = {
  extract: () => new URL("./scrim-extract.worker.js", import.meta.url),
  stage: () => new URL("./scrim-stage.worker.js", import.meta.url),
};

function locate(name: string, bundled: () => URL, base: string | URL | undefined): URL {
  if (base !== undefined) return fileIn(base, name, location.href);
  // Vite's development server moves a package's code into its cache, and leaves the assets behind.
  return new URL(bundled().href.replace(/\/\.vite\/deps\//, "/scrim-usd/dist/"));
}

const compiled = compileOnce(compile);

export const host: Host = {
  compile(module, base) {
    const { file, exported } = MODULES[module];
    return compiled(locate(file, BUNDLED_MODULES[module], base), exported);
  },

  hasWorkers: typeof Worker !== "undefined",

  spawn(runtime, base, listener) {
    const url = locate(WORKERS[runtime], BUNDLED_WORKERS[runtime], base);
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
