// Draws a stage with both stock clients, for a person to look at. Build it with `make test-browser`.
// usage: node build/browser/screenshot.js FILE OUT [TURN TILT ZOOM TIME]
// Writes OUT-babylon.png and OUT-lite.png. Every file under FILE's folder is supplied. Angles are in degrees.
import { writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";

import { launch } from "./chromium.js";
import { CLIENTS, Host, listFiles } from "./host.js";
import type { Job } from "./job.js";

const [file, out, ...numbers] = process.argv.slice(2);
const [turn = 0, tilt = 10, zoom = 1, time] = numbers.map(Number);
if (!file || !out) {
  console.error("usage: node build/browser/screenshot.js FILE OUT [TURN TILT ZOOM TIME]");
  process.exit(2);
}

const [browser, host] = await Promise.all([launch(), Host.start()]);
try {
  host.addFolder("/files/", dirname(file));
  const root = basename(file);
  const radians = Math.PI / 180;
  const job: Job = {
    folder: "/files/",
    root,
    sidecars: listFiles(dirname(file)).filter((name) => name !== root),
    runtime: "/runtime/",
    time,
    view: {
      alpha: (turn - 90) * radians,
      beta: (90 - tilt) * radians,
      radius: 1,
      fov: 0.5,
      target: [0, 0, 0],
    },
  };
  const { bounds, statistics, timings, logs } = await host.draw(browser, "babylon", job, 960, 600);
  console.log(statistics, timings, logs);
  if (bounds) Object.assign(job.view, { target: bounds.centre, radius: (4 * bounds.radius) / zoom });
  for (const client of CLIENTS) {
    const { picture } = await host.draw(browser, client, job, 960, 600);
    writeFileSync(`${out}-${client}.png`, picture.png);
  }
} finally {
  host.stop();
  await browser.close();
}
