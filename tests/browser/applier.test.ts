// Patches applied to a Babylon.js scene: the picture is the stock loader's.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { launch } from "./chromium.js";
import { FIXTURES, Host } from "./host.js";
import type { Job, View } from "./job.js";

const SIZE = 160;
const FRONT: View = { alpha: -Math.PI / 2, beta: Math.PI / 2, radius: 100, fov: 0.08, target: [0, 0, 0] };
const job = (root: string, more: Partial<Job> = {}): Job => ({
  folder: "/files/",
  root,
  sidecars: ["tiles.png"],
  runtime: "/runtime/",
  view: FRONT,
  ...more,
});

const [browser, host] = await Promise.all([launch(), Host.start()]);
host.addFolder("/files/", FIXTURES);

describe("applied patches", () => {
  after(async () => {
    host.stop();
    await browser.close();
  });

  // The stock loader makes its own spheres and cones, whose outlines differ a little.
  for (const [scene, pages, tolerance] of [
    [job("gallery.usdz"), ["stage?right"], 0.003],
    [job("handed.usda"), ["stage", "stage?right"], 0.01],
    [job("motion.usda", { time: 3 }), ["stage?right"], 0.001],
  ] as const) {
    test(`${scene.root} looks as the stock loader draws it`, async () => {
      const stock = await host.draw(browser, "babylon", scene, SIZE, SIZE);
      for (const page of pages) {
        const share = (await host.draw(browser, page, scene, SIZE, SIZE)).picture.shareUnlike(stock.picture);
        assert.ok(share < tolerance, `${page}: ${share} of the pixels differ`);
      }
    });
  }
});
