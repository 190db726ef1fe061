// One extraction, in a worker or not. The wasm cannot wait for a file, so with a fetch callback it runs in
// rounds: each learns what the files so far name, and stops before the geometry while any layer is awaited.
import type { Extraction } from "../messages.js";
import { gatherFiles } from "../runtime/files.js";
import { Session, explain } from "../runtime/wasm.js";
import type { Progress } from "./types.js";
import { Wants } from "./wants.js";

const MOST_ROUNDS = 256;

export type Files = Record<string, Uint8Array<ArrayBuffer>>;

export interface Job {
  module: WebAssembly.Module;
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
}

export type ToWorker = { job: Job } | { supplied: Files };
export type FromWorker =
  { progress: Progress } | { wanted: string[] } | { result: Extraction } | { error: string };

export async function runJob(job: Job, caller: Caller): Promise<Extraction> {
  caller.progress({ phase: "staging", message: "Staging USD files..." });
  const tree = gatherFiles(job);
  const wants = new Wants(tree, job.resolveByFileName);
  try {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const session = await Session.start(job.module);
      session.stage(tree);
      caller.progress({ phase: "extracting", message: "Composing the stage and extracting its scene..." });
      const result = session.extract(
        job.resolveByFileName,
        job.subdivide,
        job.fetches ? wants.awaits : undefined,
      );
      if (result) return result;
      for (const [path, bytes] of Object.entries(await caller.supply(wants.take()))) tree.set(path, bytes);
    }
  } catch (cause) {
    throw explain(cause, job.fileName);
  }
  throw new Error(`${job.fileName}: its files still name others after ${MOST_ROUNDS} rounds of fetching`);
}
