// Drives bridge.c. Each extraction has an instance of its own, so a trap spoils no other request and the
// heap, which wasm can never shrink, is given back.
import { type Extraction, parseDescription, parseReport } from "../messages.js";
import { type Modules, NeedsExtras, instantiate } from "./extras.js";
import { Heap, type HeapExports, wasiImports } from "./heap.js";
import { Stream } from "./stream.js";

interface Bridge extends HeapExports {
  scrim_extract(
    files: number,
    count: number,
    nameFallback: boolean,
    subdivide: number,
    asks: boolean,
  ): number;
}

/** Whether a file may yet come for `authored` in the layer `anchor`. `found` is what answers to it now, or "". */
export type Awaits = (anchor: string, authored: string, found: string) => boolean;

export interface Request {
  /** The first is the root layer. */
  files: Map<string, Uint8Array>;
  nameFallback: boolean;
  subdivide: number;
  /** With this, it stops early and gives nothing if any file is awaited. */
  awaits?: Awaits;
  onStaged?: () => void;
}

async function attempt(modules: Modules, request: Request): Promise<Extraction | undefined> {
  const { files, nameFallback, subdivide, awaits } = request;
  // In the order of bridge.c's `stream`.
  const streams = [new Stream(), new Stream(), new Stream(), new Stream(), new Stream()] as const;
  const [commands, data, report, description, error] = streams;
  const bridge = (await instantiate(modules, {
    wasi_snapshot_preview1: wasiImports(modules.core, () => heap),
    scrim: {
      write(stream: 0 | 1 | 2 | 3 | 4, pointer: number, size: number) {
        streams[stream].write(heap.view(pointer, size));
      },
      awaits: (anchor: number, authored: number, found: number) =>
        awaits?.(heap.text(anchor), heap.text(authored), heap.text(found)),
    },
  })) as unknown as Bridge;
  const heap: Heap = new Heap(bridge);

  let copyMs = -performance.now();
  const table = heap.copyFiles(files);
  copyMs += performance.now();
  request.onStaged?.();
  if (!bridge.scrim_extract(table, files.size, nameFallback, subdivide, !!awaits)) {
    const message = new TextDecoder().decode(error.join());
    if (awaits && !message) return undefined;
    throw new Error(message);
  }
  copyMs -= performance.now();
  const extraction = {
    commands: commands.join(),
    data: data.join(),
    report: parseReport(report.join()),
    description: parseDescription(description.join()),
  };
  extraction.report.timings.heapCopyMs = copyMs + performance.now();
  return extraction;
}

/** If the files need the extras, this adds them to `modules`, for later calls too. */
export function extract(
  modules: Modules,
  compileExtras: () => Promise<WebAssembly.Module>,
  request: Omit<Request, "awaits"> & { awaits?: undefined },
): Promise<Extraction>;
export function extract(
  modules: Modules,
  compileExtras: () => Promise<WebAssembly.Module>,
  request: Request,
): Promise<Extraction | undefined>;
export async function extract(
  modules: Modules,
  compileExtras: () => Promise<WebAssembly.Module>,
  request: Request,
): Promise<Extraction | undefined> {
  try {
    return await attempt(modules, request);
  } catch (cause) {
    if (!(cause instanceof NeedsExtras)) throw explain(cause, request);
  }
  const both = { core: modules.core, extras: await compileExtras() };
  const extraction = await attempt(both, { ...request, onStaged: undefined }).catch((cause: unknown) => {
    throw explain(cause, request);
  });
  // Only now, so that extras which do not link cannot spoil files that need none.
  modules.extras = both.extras;
  return extraction;
}

/** Names the file in a trap, or in a RangeError, which is the browser refusing memory or stack. */
function explain(cause: unknown, { files }: Request): unknown {
  if (!(cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError)) return cause;
  const [fileName = ""] = files.keys();
  return new Error(`${fileName}: extraction stopped: ${cause.message}`, { cause });
}

export function checkSubdivisions(given: number | string): number {
  const levels = Number(given);
  if (Number.isInteger(levels) && levels >= 0 && levels <= 12) return levels;
  throw new Error(`subdivide takes a whole number up to 12, not "${given}"`);
}
