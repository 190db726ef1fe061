// scrim-stage.worker.js: hears a Setup and then requests, and posts replies, patches or a last Failure.
import { messageOf } from "../messages.js";
import { type Engine, type Setup, startEngine } from "./engine.js";

export interface Failure {
  failure: string;
}

function post(message: string | ArrayBuffer | Failure): void {
  self.postMessage(message, { transfer: message instanceof ArrayBuffer ? [message] : [] });
}

let engine: Promise<Engine> | undefined;

self.addEventListener("message", ({ data }: MessageEvent<Setup | string>) => {
  const work =
    typeof data === "string"
      ? engine?.then((answer) => {
          answer(data);
        })
      : (engine = startEngine(data, post));
  work?.catch((error: unknown) => {
    post({ failure: messageOf(error) });
  });
});
