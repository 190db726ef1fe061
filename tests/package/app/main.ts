import * as usd from "scrim-usd";

import { keepLedger } from "./ledger.js";

globalThis.usd = usd;
globalThis.held = keepLedger();

globalThis.start = async (name) => {
  const { create } = await (name === "lite" ? import("./lite.js") : import("./babylon.js"));
  globalThis.client = await create(document.querySelector("canvas") as HTMLCanvasElement);
};

globalThis.show = async () => {
  await client.prepare();
  client.render();
  await client.finish();
};

globalThis.extractInWorker = (bytes) => {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.postMessage(bytes);
  return new Promise((resolve, reject) => {
    worker.onerror = reject;
    worker.onmessage = ({ data }) => {
      worker.terminate();
      resolve(data);
    };
  });
};
