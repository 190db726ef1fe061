// Finds and compiles scrim's wasm.
import { compile } from "./compile.js";
import { EXTRAS_FILE, type Modules } from "./extras.js";

// Not `location`, which is a blob: URL when the worker comes from another origin.
const SIBLING = new URL("babylon-usd-importer.wasm", import.meta.url);

// Babylon.js sends its CDN's address whenever an app names none. That file is OpenUSD, not scrim.
const STOCK_HOST = /(^|\.)babylonjs\.com$/;

export interface Download {
  modules: Modules;
  compileExtras: () => Promise<WebAssembly.Module>;
}

/** The extras lie beside the core, unless the worker's own URL names them, as it must if they were renamed. */
async function download(url: URL): Promise<Download> {
  const core = await compile(url, "scrim_extract");
  const named = new URL(import.meta.url).searchParams.get("extrasUrl");
  const extras = named ? new URL(named, SIBLING) : new URL(EXTRAS_FILE + url.search, url);
  return { modules: { core }, compileExtras: () => compile(extras) };
}

/**
 * Starts on the wasm beside this script at once, and returns a function that waits for it. The app's own
 * `wasmUrl` is the second choice: a bundler may have renamed the file, but an app that used to host OpenUSD
 * may still be naming that.
 */
export function startDownload(): (wasmUrl: string | undefined) => Promise<Download> {
  let found = download(SIBLING);
  found.catch(() => undefined); // Reported to the first request.
  return (wasmUrl) => {
    found = found.catch((error: unknown) => {
      const url = new URL(wasmUrl ?? SIBLING, SIBLING);
      if (url.href === SIBLING.href || STOCK_HOST.test(url.hostname)) throw error;
      return download(url);
    });
    return found;
  };
}
