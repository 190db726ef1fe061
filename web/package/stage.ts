// openStage(), with the runtime found as it is for extract().
import { host } from "#host";

import type { Stage } from "../stage/stage.js";
import { startStage } from "../stage/start.js";
import { within } from "./abort.js";
import { extractAndWatch } from "./extract.js";
import { readInputs } from "./inputs.js";
import type { BinaryInput, SourceOptions } from "./types.js";

/** A thread of the host's, with as much of a Worker's shape as a stage uses. */
function createWorker(base: string | URL | undefined): Worker {
  const thread = host.spawn("stage", base, {
    onMessage: (data) => void worker.onmessage?.({ data } as MessageEvent),
    onError: ({ message }) =>
      void worker.onerror?.({ message, preventDefault: () => undefined } as ErrorEvent),
  });
  const worker = { postMessage: thread.post, terminate: thread.stop } as Worker;
  return worker;
}

/** An open stage takes no more files, so an extraction first finds those that it will want. */
async function gather(source: BinaryInput, options: SourceOptions) {
  const inputs = await readInputs(source, options);
  if (!options.fetch) return inputs;
  let { files } = inputs;
  await extractAndWatch(inputs.bytes, { ...options, ...inputs }, (fetched) => {
    files = { ...files, ...structuredClone(fetched) };
  });
  return { ...inputs, files };
}

/** Opens a stage to be queried, edited and drawn. It holds a worker until `dispose()`, or until `signal` aborts. */
export async function openStage(source: BinaryInput, options: SourceOptions = {}): Promise<Stage> {
  const { runtimeBaseUrl, resolveByFileName, signal } = options;
  const [module, { bytes, fileName, files }] = await within(signal, () =>
    Promise.all([host.compile("stage", runtimeBaseUrl), gather(source, options)]),
  );
  const runtime = { module, createWorker: host.hasWorkers ? () => createWorker(runtimeBaseUrl) : undefined };
  return startStage(bytes, { fileName, files, resolveByFileName, signal }, runtime);
}
