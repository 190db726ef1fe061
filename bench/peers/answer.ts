// Makes a peer's worker answer the same request as scrim's, with its buffers and a count of their triangles.
import type { ExtractRequest } from "@babylonjs/loaders/USD/usdWorkerMessages.js";

import { messageOf } from "../../web/messages.js";

export interface Loaded {
  buffers: ArrayBufferLike[];
  triangles: number;
}

export function answerWith(load: (bytes: Uint8Array, name: string) => Loaded | Promise<Loaded>): void {
  const answer = async ({ asset }: ExtractRequest) => {
    const { buffers, triangles } = await load(asset.bytes, asset.fileName);
    const transfer = [...new Set(buffers)];
    self.postMessage({ type: "result", transfer, statistics: { triangles } }, { transfer });
  };
  self.addEventListener("message", ({ data }: MessageEvent<ExtractRequest>) => {
    answer(data).catch((error: unknown) => {
      self.postMessage({ type: "error", message: messageOf(error) });
    });
  });
}
