// babylon-usd-importer.worker.js: answers the stock Babylon loaders with scrim's wasm.
import { type Asset, answerRequests } from "../messages.js";
import { startDownload } from "./download.js";
import { gatherFiles } from "./files.js";
import { Session, checkSubdivisions, explain } from "./wasm.js";

const compiled = startDownload();

/** The stock loaders pass on no options of ours, so the worker's own URL can carry this one. */
function subdivisions({ subdivide }: Asset): number {
  return checkSubdivisions(subdivide ?? new URL(import.meta.url).searchParams.get("subdivide") ?? 0);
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
    throw explain(cause, asset.fileName);
  }
});
