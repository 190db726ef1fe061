// Runs a web worker's script in a Node thread, with the little of `self` that scrim's workers use.
import { readFile } from "node:fs/promises";
import { parentPort, workerData } from "node:worker_threads";

const self = {
  addEventListener(_type: "message", listener: (event: { data: unknown }) => void) {
    parentPort?.on("message", (data: unknown) => {
      listener({ data });
    });
  },
  postMessage(message: unknown, options?: { transfer?: ArrayBuffer[] }) {
    parentPort?.postMessage(message, options?.transfer);
  },
};
Object.assign(globalThis, { self });

// By its text, because a copy may lie where Node would take a .js file for CommonJS.
const script = await readFile(new URL(workerData as string));
await import(`data:text/javascript;base64,${script.toString("base64")}`);
