// babylon-usd-importer.worker.js: answers the stock Babylon loaders with scrim's wasm.
import { type Asset, answerRequests } from "../messages.js";
import { startDownload } from "./download.js";
import { gatherFiles } from "./files.js";
import { Session } from "./wasm.js";

const compiled = startDownload();

/** The stock loaders pass on no options of ours, so the worker's own URL can carry this one. */
function subdivisions({ subdivide }: Asset): number {
  const given = subdivide ?? new URL(import.meta.url).searchParams.get("subdivide") ?? 0;
  const levels = Number(given);
  if (Number.isInteger(levels) && levels >= 0 && levels <= 12) return levels;
  throw new Error(`subdivide takes a whole number up to 12, not "${given}"`);
}

answerRequests(async (asset, progress) => {
  progress("initializing", "Starting scrim...");
  const module = await compiled(asset.wasmUrl);
  const start = performance.now();
  try {
    const session = await Session.start(module);
    progress("staging", "Staging USD files...");
    session.stage(gatherFiles(asset));
    progress("extracting", "Composing the stage and extracting its scene...");
    const extraction = session.extract(asset.resolveByFileName ?? true, subdivisions(asset));
    extraction.report.timings.totalMs = performance.now() - start;
    return extraction;
  } catch (cause) {
    // A RangeError is the browser refusing memory or stack.
    if (!(cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError)) throw cause;
    throw new Error(`${asset.fileName}: extraction stopped: ${cause.message}`, { cause });
  }
});
