// scrim-extract.worker.js: runs one job for extract.ts, which then ends the worker.
import { messageOf } from "../messages.js";
import { type Caller, type Files, type FromWorker, type Job, type ToWorker, runJob } from "./job.js";

function post(message: FromWorker, transfer: ArrayBuffer[] = []): void {
  self.postMessage(message, { transfer });
}

let deliver: ((files: Files) => void) | undefined;
let deliverExtras: ((extras: WebAssembly.Module) => void) | undefined;

const caller: Caller = {
  progress(progress) {
    post({ progress });
  },
  supply(wanted) {
    post({ wanted });
    return new Promise((resolve) => (deliver = resolve));
  },
  compileExtras() {
    post({ wantsExtras: true });
    return new Promise((resolve) => (deliverExtras = resolve));
  },
};

function run(job: Job): void {
  runJob(job, caller).then(
    (result) => {
      post({ result }, [result.commands, result.data]);
    },
    (error: unknown) => {
      post({ error: messageOf(error) });
    },
  );
}

self.addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if ("supplied" in data) deliver?.(data.supplied);
  else if ("extras" in data) deliverExtras?.(data.extras);
  else run(data.job);
});
