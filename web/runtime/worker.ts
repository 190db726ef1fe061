// babylon-usd-importer.worker.js: answers the stock Babylon loaders with scrim's wasm.
import { type Asset, answerRequests } from "../messages.js";
import { startDownload } from "./download.js";
import { gatherFiles } from "./files.js";
import { checkSubdivisions, extract } from "./wasm.js";

const compiled = startDownload();

/** The stock loaders pass on no options of ours, so the worker's own URL can carry this one. */
function subdivisions({ subdivide }: Asset): number {
  return checkSubdivisions(subdivide ?? new URL(import.meta.url).searchParams.get("subdivide") ?? 0);
}

answerRequests(async (asset, progress) => {
  progress("initializing", "Starting scrim...");
  const { modules, compileExtras } = await compiled(asset.wasmUrl);
  const start = performance.now();
  progress("staging", "Staging USD files...");
  const extraction = await extract(modules, compileExtras, {
    files: gatherFiles(asset),
    nameFallback: asset.resolveByFileName ?? true,
    subdivide: subdivisions(asset),
    onStaged() {
      progress("extracting", "Composing the stage and extracting its scene...");
    },
  });
  extraction.report.timings.totalMs = performance.now() - start;
  return extraction;
});
