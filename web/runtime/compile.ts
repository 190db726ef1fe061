import { messageOf } from "../messages.js";

/** Downloads and compiles a wasm, and can check by one of its exports that it is the one meant. */
export async function compile(url: URL, exported?: string): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    // Compiling during the download is allowed only for this exact type.
    const module = await (response.headers.get("Content-Type") === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer()));
    if (exported && !WebAssembly.Module.exports(module).some(({ name }) => name === exported)) {
      throw new Error("it is not scrim's wasm");
    }
    return module;
  } catch (cause) {
    throw new Error(`Cannot load ${url.href}: ${messageOf(cause)}`, { cause });
  }
}
