// Finds and compiles scrim's wasm.
import { compile } from "./compile.js";

// Not `location`, which is a blob: URL when the worker comes from another origin.
const SIBLING = new URL("babylon-usd-importer.wasm", import.meta.url);

// Babylon.js sends its CDN's address whenever an app names none. That file is OpenUSD, not scrim.
const STOCK_HOST = /(^|\.)babylonjs\.com$/;

/**
 * Starts on the wasm beside this script at once, and returns a function that waits for it. The app's own
 * `wasmUrl` is the second choice: a bundler may have renamed the file, but an app that used to host OpenUSD
 * may still be naming that.
 */
export function startDownload(): (wasmUrl: string | undefined) => Promise<WebAssembly.Module> {
  let module = compile(SIBLING, "scrim_extract");
  module.catch(() => undefined); // Reported to the first request.
  return (wasmUrl) => {
    module = module.catch((error: unknown) => {
      const url = new URL(wasmUrl ?? SIBLING, SIBLING);
      if (url.href === SIBLING.href || STOCK_HOST.test(url.hostname)) throw error;
      return compile(url, "scrim_extract");
    });
    return module;
  };
}
