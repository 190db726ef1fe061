// Patches applied to a Babylon.js scene: the picture is the stock loader's.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { launch } from "./chromium.js";
import { FIXTURES, Host, listFiles } from "./host.js";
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

  const house = { folder: "/files/house/", sidecars: listFiles(`${FIXTURES}/house`) };
  for (const scene of [
    job("gallery.usdz"),
    job("house.usda", house),
    job("handed.usda"),
    job("motion.usda", { time: 3 }),
  ]) {
    test(`${scene.root} looks as the stock loader draws it, in a scene of either hand`, async () => {
      const stock = await host.draw(browser, "babylon", scene, SIZE, SIZE);
      for (const page of ["stage", "stage?right"] as const) {
        const { picture } = await host.draw(browser, page, scene, SIZE, SIZE);
        const share = picture.shareUnlike(stock.picture);
        assert.ok(share < 0.001, `${page}: ${share} of the pixels differ`);
      }
    });
  }
});
