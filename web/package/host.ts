// What differs between a browser and Node. The import "#host" is browser.ts or node.ts.

export type RuntimeName = "extract" | "stage";

export interface Listener<Message> {
  onMessage(message: Message): void;
  onError(error: Error): void;
}

export interface Thread {
  post: (message: unknown, transfer?: ArrayBuffer[]) => void;
  stop: () => void;
}

export interface Host {
  compile(runtime: RuntimeName, base: string | URL | undefined): Promise<WebAssembly.Module>;
  hasWorkers: boolean;
  spawn<Message>(runtime: RuntimeName, base: string | URL | undefined, listener: Listener<Message>): Thread;
}

/** Each runtime's files, and an export by which its wasm is known. */
export const RUNTIMES = {
  extract: {
    wasm: "babylon-usd-importer.wasm",
    worker: "scrim-extract.worker.js",
    exported: "scrim_extract",
  },
  stage: { wasm: "scrim-stage.wasm", worker: "scrim-stage.worker.js", exported: "scrim_dispatch" },
};

/** Compiles each URL once. A failure is forgotten, so the next call tries again. */
export function compileOnce(compile: (url: URL, exported: string) => Promise<WebAssembly.Module>) {
  const modules = new Map<string, Promise<WebAssembly.Module>>();
  return (url: URL, exported: string): Promise<WebAssembly.Module> => {
    const module = modules.get(url.href) ?? compile(url, exported);
    modules.set(url.href, module);
    module.catch(() => modules.delete(url.href));
    return module;
  };
}

export function fileIn(folder: string | URL, name: string, from: string): URL {
  const url = new URL(folder, from);
  url.pathname = url.pathname.replace(/\/?$/, `/${name}`);
  return url;
}
