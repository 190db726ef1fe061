// Fails unless a stage looks the same after going to a grid and back. Build it with `make test-browser`.
// usage: node build/browser/grid-compare.js FILE OUT
// Leaves the assets, back/back.usdz, before.png and after.png in the folder OUT.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { launch } from "./chromium.js";
import { compare, roundTrip, TOLERANCE } from "./grid-trip.js";
import { Host } from "./host.js";

const [file, out] = process.argv.slice(2);
if (!file || !out) {
  console.error("usage: node build/browser/grid-compare.js FILE OUT");
  process.exit(2);
}

const back = roundTrip(file, out);
const [browser, host] = await Promise.all([launch(), Host.start()]);
try {
  const { pictures, drawn, share, mean } = await compare(browser, host, file, back);
  writeFileSync(join(out, "before.png"), pictures[0].png);
  writeFileSync(join(out, "after.png"), pictures[1].png);
  const percent = (100 * share).toFixed(2);
  console.log(
    `${percent}% of ${drawn} pixels differ by over ${TOLERANCE.levels}; the mean is ${mean.toFixed(2)}`,
  );
  process.exitCode = share <= TOLERANCE.share ? 0 : 1;
} finally {
  host.stop();
  await browser.close();
}
