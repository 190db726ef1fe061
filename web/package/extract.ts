// extract(): a worker for each call, so that an abort stops it at once and its memory goes back to the system.
import { host } from "#host";

import type { Description } from "../description.js";
import { type Extraction as Output, baseNames, logLine } from "../messages.js";
import { checkSubdivisions } from "../runtime/wasm.js";
import { within } from "./abort.js";
import { buffersOf, fetchFiles, readInputs } from "./inputs.js";
import { type Caller, type FromWorker, type Job, runJob } from "./job.js";
import type { BinaryInput, ExtractOptions, Extraction } from "./types.js";

/** By their core: extras that have served once, so that later files need not start over for them. */
const proven = new WeakMap<WebAssembly.Module, WebAssembly.Module>();

/** The worker starts while the job is still being prepared, and ends when `signal` aborts. */
function dispatch(
  prepared: Promise<Job>,
  caller: Caller,
  base: string | URL | undefined,
  signal: AbortSignal,
) {
  return new Promise<Output>((resolve, reject) => {
    const hear = async (message: FromWorker) => {
      if (signal.aborted) return;
      if ("progress" in message) caller.progress(message.progress);
      else if ("result" in message) resolve(message.result);
      else if ("error" in message) reject(new Error(message.error));
      else if ("wantsExtras" in message) thread?.post({ extras: await caller.compileExtras() });
      else {
        const supplied = await caller.supply(message.wanted);
        thread?.post({ supplied }, buffersOf(supplied));
      }
    };
    prepared
      .then(async (job) => {
        signal.throwIfAborted();
        if (thread) thread.post({ job }, [job.bytes.buffer, ...buffersOf(job.files)]);
        else resolve(await runJob(job, caller));
      })
      .catch(reject);
    const listener = {
      onMessage: (message: FromWorker) => void hear(message).catch(reject),
      onError: reject,
    };
    const thread = host.hasWorkers ? host.spawn("extract", base, listener) : undefined;
    signal.addEventListener("abort", () => thread?.stop());
  });
}

async function prepare(source: BinaryInput, options: ExtractOptions): Promise<Job> {
  const subdivide = checkSubdivisions(options.subdivide ?? 0);
  const [core, inputs] = await Promise.all([
    host.compile("extract", options.runtimeBaseUrl),
    readInputs(source, options),
  ]);
  const resolveByFileName = options.resolveByFileName ?? true;
  return {
    modules: { core, extras: proven.get(core) },
    ...inputs,
    subdivide,
    resolveByFileName,
    fetches: options.fetch !== undefined,
  };
}

/** `onFetched` sees the files of each round before the worker takes them. */
export async function extractAndWatch(
  source: BinaryInput,
  options: ExtractOptions,
  onFetched?: (files: Record<string, Uint8Array<ArrayBuffer>>) => void,
): Promise<Extraction> {
  const start = performance.now();
  const { fetch = () => undefined, onProgress, onLog } = options;
  const { commands, data, report, description } = await within(options.signal, async (signal) => {
    let extras: WebAssembly.Module | undefined;
    const caller: Caller = {
      progress(progress) {
        signal.throwIfAborted();
        onProgress?.(progress);
      },
      async supply(paths) {
        const what = paths.length === 1 ? paths.join() : `${paths.length} files`;
        caller.progress({ phase: "fetching", message: `Fetching ${what}...` });
        const files = await fetchFiles(fetch, paths, signal);
        onFetched?.(files);
        return files;
      },
      compileExtras: async () => (extras = await host.compile("extras", options.runtimeBaseUrl)),
    };
    caller.progress({ phase: "initializing", message: "Starting scrim..." });
    const prepared = prepare(source, options);
    const output = await dispatch(prepared, caller, options.runtimeBaseUrl, signal);
    if (extras) proven.set((await prepared).modules.core, extras);
    return output;
  });
  for (const warning of report.warnings) onLog?.(warning.severity, logLine(warning));
  return {
    commands,
    data,
    description: description as Description,
    timings: { ...report.timings, totalMs: performance.now() - start },
    statistics: report.statistics,
    missingAssets: baseNames(report.missingAssets),
    warnings: report.warnings,
  };
}

/** Composes a USDA, USDC or USDZ file and gives its scene. A missing layer or image is only a warning. */
export function extract(source: BinaryInput, options: ExtractOptions = {}): Promise<Extraction> {
  return extractAndWatch(source, options);
}
