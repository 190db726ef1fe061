// One extraction, in a worker or not. The wasm cannot wait for a file, so with a fetch callback it runs in
// rounds: each learns what the files so far name, and stops before the geometry while any layer is awaited.
import type { Extraction } from "../messages.js";
import type { Modules } from "../runtime/extras.js";
import { gatherFiles } from "../runtime/files.js";
import { extract } from "../runtime/wasm.js";
import type { Progress } from "./types.js";
import { Wants } from "./wants.js";

const MOST_ROUNDS = 256;

export type Files = Record<string, Uint8Array<ArrayBuffer>>;

export interface Job {
  modules: Modules;
  fileName: string;
  bytes: Uint8Array<ArrayBuffer>;
  files: Files;
  resolveByFileName: boolean;
  subdivide: number;
  fetches: boolean;
}

export interface Caller {
  progress(progress: Progress): void;
  /** Gives those of the files that exist. */
  supply(paths: string[]): Promise<Files>;
  compileExtras: () => Promise<WebAssembly.Module>;
}

export type ToWorker = { job: Job } | { supplied: Files } | { extras: WebAssembly.Module };
export type FromWorker =
  | { progress: Progress }
  | { wanted: string[] }
  | { wantsExtras: true }
  | { result: Extraction }
  | { error: string };

export async function runJob(job: Job, caller: Caller): Promise<Extraction> {
  caller.progress({ phase: "staging", message: "Staging USD files..." });
  const tree = gatherFiles(job);
  const wants = new Wants(tree, job.resolveByFileName);
  const request = {
    files: tree,
    nameFallback: job.resolveByFileName,
    subdivide: job.subdivide,
    awaits: job.fetches ? wants.awaits : undefined,
    onStaged() {
      caller.progress({ phase: "extracting", message: "Composing the stage and extracting its scene..." });
    },
  };
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const result = await extract(job.modules, caller.compileExtras, request);
    if (result) return result;
    for (const [path, bytes] of Object.entries(await caller.supply(wants.take()))) tree.set(path, bytes);
  }
  throw new Error(`${job.fileName}: its files still name others after ${MOST_ROUNDS} rounds of fetching`);
}
