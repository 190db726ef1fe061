// The transports to an engine of one's own: in a worker, or in this thread.
import { messageOf } from "../messages.js";
import type { Transport } from "./client.js";
import { type Engine, type Setup, startEngine } from "./engine.js";
import type { Failure } from "./worker.js";

/** Takes the files' buffers. */
export function inWorker(setup: Setup, worker: Worker): Transport {
  const transport: Transport = {
    send: worker.postMessage.bind(worker),
    close: worker.terminate.bind(worker),
  };
  worker.onmessage = ({ data }: MessageEvent<string | ArrayBuffer | Failure>) => {
    if (typeof data === "string" || data instanceof ArrayBuffer) transport.onmessage?.(data);
    else transport.onclose?.(new Error(`scrim has stopped: ${data.failure}`));
  };
  worker.onerror = (event) => {
    event.preventDefault();
    transport.onclose?.(new Error(`Cannot run scrim-stage.worker.js: ${event.message || "it did not load"}`));
  };
  worker.postMessage(
    setup,
    [...setup.files.values()].map(({ buffer }) => buffer),
  );
  return transport;
}

export function inThisThread(setup: Setup): Transport {
  const outbox: (string | ArrayBuffer)[] = [];
  let engine: Promise<Engine> | undefined = startEngine(setup, (message) => outbox.push(message));
  const stop = (cause: unknown) =>
    transport.onclose?.(new Error(`scrim has stopped: ${messageOf(cause)}`, { cause }));
  const transport: Transport = {
    send(request) {
      engine
        ?.then((answer) => {
          if (engine) answer(request);
          for (const message of outbox.splice(0)) transport.onmessage?.(message);
        })
        .catch(stop);
    },
    close() {
      engine = undefined;
    },
  };
  engine.catch(stop);
  return transport;
}
