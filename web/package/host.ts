// What differs between a browser and Node. The import "#host" is browser.ts or node.ts.
import { EXTRAS_FILE } from "../runtime/extras.js";

export type RuntimeName = "extract" | "stage";
export type ModuleName = RuntimeName | "extras";

export interface Listener<Message> {
  onMessage(message: Message): void;
  onError(error: Error): void;
}

export interface Thread {
  post: (message: unknown, transfer?: ArrayBuffer[]) => void;
  stop: () => void;
}

export interface Host {
  compile(module: ModuleName, base: string | URL | undefined): Promise<WebAssembly.Module>;
  hasWorkers: boolean;
  spawn<Message>(runtime: RuntimeName, base: string | URL | undefined, listener: Listener<Message>): Thread;
}

/** Each one's file, and an export by which it is known. */
export const MODULES: Record<ModuleName, { file: string; exported?: string }> = {
  extract: { file: "babylon-usd-importer.wasm", exported: "scrim_extract" },
  extras: { file: EXTRAS_FILE },
  stage: { file: "scrim-stage.wasm", exported: "scrim_dispatch" },
};

export const WORKERS = { extract: "scrim-extract.worker.js", stage: "scrim-stage.worker.js" };

/** Compiles each URL once. A failure is forgotten, and so is a module that `exported` does not vouch for. */
export function compileOnce(compile: (url: URL, exported?: string) => Promise<WebAssembly.Module>) {
  const modules = new Map<string, Promise<WebAssembly.Module>>();
  return (url: URL, exported?: string): Promise<WebAssembly.Module> => {
    if (!exported) return compile(url);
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
