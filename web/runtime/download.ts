// Finds and compiles scrim's wasm.
import { messageOf } from "../messages.js";

// Not `location`, which is a blob: URL when the worker comes from another origin.
const SIBLING = new URL("babylon-usd-importer.wasm", import.meta.url);

// Babylon.js sends its CDN's address whenever an app names none. That file is OpenUSD, not scrim.
const STOCK_HOST = /(^|\.)babylonjs\.com$/;

async function compile(url: URL): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    // Compiling during the download is allowed only for this exact type.
    const module = await (response.headers.get("Content-Type") === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer()));
    if (!WebAssembly.Module.exports(module).some(({ name }) => name === "scrim_extract")) {
      throw new Error("it is not scrim's wasm");
    }
    return module;
  } catch (cause) {
    throw new Error(`Cannot load ${url.href}: ${messageOf(cause)}`, { cause });
  }
}

/**
 * Starts on the wasm beside this script at once, and returns a function that waits for it. The app's own
 * `wasmUrl` is the second choice: a bundler may have renamed the file, but an app that used to host OpenUSD
 * may still be naming that.
 */
export function startDownload(): (wasmUrl: string | undefined) => Promise<WebAssembly.Module> {
  let module = compile(SIBLING);
  module.catch(() => undefined); // Reported to the first request.
  return (wasmUrl) => {
    module = module.catch((error: unknown) => {
      const url = new URL(wasmUrl ?? SIBLING, SIBLING);
      if (url.href === SIBLING.href || STOCK_HOST.test(url.hostname)) throw error;
      return compile(url);
    });
    return module;
  };
}
