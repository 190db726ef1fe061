// Loads /scene in a worker some number of times, and prints how long each load took.
import type { WorkerResponse } from "@babylonjs/loaders/USD/usdWorkerMessages.js";

export interface Job {
  worker: string;
  fileName: string;
  count: number;
}

/** A failed load has no triangles. */
export interface Load {
  ms: number;
  triangles?: number;
}

const SETTLING_MS = 1000; // for the browser to finish starting

function ask(worker: Worker, bytes: Uint8Array<ArrayBuffer>, fileName: string): Promise<number | undefined> {
  return new Promise((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<WorkerResponse>) => {
      if (data.type === "result") resolve(data.statistics.triangles);
      if (data.type === "error") resolve(undefined);
    };
    worker.postMessage({ type: "extract", requestId: 0, asset: { bytes, fileName } }, [bytes.buffer]);
  });
}

const job = JSON.parse(decodeURIComponent(location.hash.slice(1))) as Job;
const file = await (await fetch("/scene")).arrayBuffer();
await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
const loads: Load[] = [];
let worker: Worker | undefined;
while (loads.length < job.count) {
  const bytes = new Uint8Array(file.slice(0));
  const start = performance.now();
  worker ??= new Worker(job.worker, { type: "module" });
  const triangles = await ask(worker, bytes, job.fileName);
  loads.push({ ms: performance.now() - start, triangles });
}
console.log(`loads=${JSON.stringify(loads)};`);
