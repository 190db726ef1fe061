// Load time and frame cost of the npm package in both Babylon clients, in a production build of a Vite app.
// usage: browser.js [--runs N] [--frames N] [--size PIXELS] [--instances N]... [FILE]...
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";

import { launch } from "../tests/browser/chromium.js";
import { CLIENTS } from "../tests/browser/host.js";
import { install } from "../tests/package/install.js";
import { publish, visit } from "../tests/package/site.js";
import { median, printRow, whole } from "./figures.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: "string", default: "5" },
    frames: { type: "string", default: "10" },
    size: { type: "string", default: "512" },
    instances: { type: "string", multiple: true, default: ["1000", "10000", "100000"] },
  },
});

/** A square field of cubes, 12 triangles each, that fills the app's view. */
function field(count: number): Buffer {
  const side = Math.ceil(Math.sqrt(count));
  const along = (step: number) => ((step / side - 0.5) * 4).toFixed(4);
  const positions = Array.from(
    { length: count },
    (_, i) => `(${along(i % side)}, 0, ${along(Math.floor(i / side))})`,
  );
  return Buffer.from(`#usda 1.0
(metersPerUnit = 1)
def PointInstancer "Field" {
  rel prototypes = </Field/Cube>
  int[] protoIndices = [${positions.map(() => 0).join()}]
  point3f[] positions = [${positions.join()}]
  def Cube "Cube" { double size = ${2.5 / side}; }
}`);
}

/** Runs in the page. The first load also downloads and compiles the runtime. */
async function measure({ url, runs, frames }: { url: string; runs: number; frames: number }) {
  const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
  const times = {
    load: [] as number[],
    extract: [] as number[],
    submit: [] as number[],
    frame: [] as number[],
  };
  for (let run = 0; ; run++) {
    const start = performance.now();
    const model = await client.load(bytes);
    times.load.push(performance.now() - start);
    times.extract.push(model.timings.totalMs);
    if (run === runs) break;
    await model.dispose();
  }
  const loaded = performance.now();
  await show();
  const firstFrame = performance.now() - loaded;
  for (let frame = 0; frame < frames; frame++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    client.render();
    times.submit.push(performance.now() - start);
    await client.finish();
    times.frame.push(performance.now() - start);
  }
  return { ...times, firstFrame };
}

const [runs, frames, size] = [whole(values.runs), whole(values.frames), whole(values.size)];
const scenes = positionals.length
  ? positionals.map((file) => ({ name: basename(file), bytes: readFileSync(file) }))
  : values.instances.map((count) => ({ name: `${count} cubes`, bytes: field(whole(count)) }));
const [browser, site] = await Promise.all([launch(), publish(install())]);
try {
  console.log(`Milliseconds; medians of ${runs} loads and ${frames} frames of ${size} pixels square.`);
  console.log(`Chromium ${browser.version()}, drawing in software, so only "script" bears on a real GPU.\n`);
  console.log(
    "| Scene | Client | First load | Load | of it, extraction | First frame | Frame | of it, script |",
  );
  console.log("|---|---|--:|--:|--:|--:|--:|--:|");
  for (const { name, bytes } of scenes) {
    site.host.add("/scene", bytes);
    for (const client of CLIENTS) {
      const faults: string[] = [];
      const page = await visit(browser, site, client, size, faults);
      const { load, extract, firstFrame, frame, submit } = await page.evaluate(measure, {
        url: "/scene",
        runs,
        frames,
      });
      await page.close();
      if (faults.length) throw new Error(faults.join("; "));
      const figures = [load.slice(0, 1), load.slice(1), extract.slice(1), [firstFrame], frame, submit].map(
        median,
      );
      printRow([name, client, ...figures.map((ms) => ms.toFixed(1))]);
    }
  }
} finally {
  await site.stop();
  await browser.close();
}
