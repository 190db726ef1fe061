import { extract } from "scrim-usd";

self.onmessage = async ({ data }: MessageEvent<Uint8Array>) => {
  self.postMessage(await extract(data).then(({ statistics }) => statistics.instances, String));
};
