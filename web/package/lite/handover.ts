// Lite's loader takes buffers only from a worker that it starts itself, from a fixed file name that a bundler
// does not keep. So its one `new Worker` is answered by a stand-in that already holds the result. Any other
// worker made meanwhile is real, and the global is back before the page's next task.
import type { Extraction } from "../types.js";

const FOLDER = "/scrim-usd-handover/";

class StandIn extends EventTarget {
  constructor(private readonly extraction: Extraction) {
    super();
  }

  postMessage({ requestId }: { requestId: number }): void {
    this.dispatchEvent(
      new MessageEvent("message", { data: { ...this.extraction, type: "result", requestId } }),
    );
  }

  terminate(): void {
    // Nothing runs.
  }
}

let turn: Promise<void> = Promise.resolve();

/** Calls `load` with a runtime folder whose worker answers with `extraction`. */
export async function handOver<T>(extraction: Extraction, load: (folder: string) => Promise<T>): Promise<T> {
  const previous = turn;
  let pass!: () => void;
  turn = new Promise((resolve) => (pass = resolve));
  await previous;

  const real = globalThis.Worker;
  const restore = () => {
    if (globalThis.Worker === proxy) globalThis.Worker = real;
    pass();
  };
  const proxy = new Proxy(real, {
    construct(target, parameters: ConstructorParameters<typeof Worker>) {
      if (!String(parameters[0]).includes(FOLDER)) return new target(...parameters);
      restore();
      return new StandIn(extraction);
    },
  });
  globalThis.Worker = proxy;
  try {
    return await load(location.protocol === "blob:" ? location.origin + FOLDER : FOLDER);
  } finally {
    restore();
  }
}
