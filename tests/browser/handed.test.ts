// Shapes and skins face outwards in the stock loaders, whether left- or right-handed and mirrored or not.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { launch } from "./chromium.js";
import { CLIENTS, FIXTURES, Host } from "./host.js";
import type { View } from "./job.js";

// From so far away that every row is seen and lit alike.
const SIZE = 160;
const view: View = { alpha: -Math.PI / 2, beta: Math.PI / 2, radius: 1000, fov: 0.008, target: [0, 0, 0] };
const pixel = (x: number, y: number) => [(SIZE / 8) * (4 + x), (SIZE / 8) * (4 - y)] as const;
const COLUMNS = { sphere: -3, cone: -1, capsule: 1, skin: 3 };

const [browser, host] = await Promise.all([launch(), Host.start()]);
host.addFolder("/files/", FIXTURES);

describe("handedness", () => {
  after(async () => {
    host.stop();
    await browser.close();
  });

  for (const client of CLIENTS) {
    test(`${client} lights each shape the same in all four rows`, async () => {
      const job = { folder: "/files/", root: "handed.usda", sidecars: [], runtime: "/runtime/", view };
      const { picture } = await host.draw(browser, client, job, SIZE, SIZE);
      for (const [name, column] of Object.entries(COLUMNS)) {
        const [left, right] = [-0.4, 0.4].map((side) => {
          const places = [3, 1, -1, -3].map((y) => pixel(Math.sign(y) * column + side, y - 0.3));
          assert.deepEqual(
            places.map((place) => picture.hue(...place)),
            ["g", "g", "g", "g"],
            name,
          );
          const lights = places.map((place) => picture.rgb(...place)[1] ?? NaN);
          assert.ok(Math.max(...lights) - Math.min(...lights) < 10, `${name}: ${String(lights)}`);
          return lights[0];
        });
        if (name !== "skin") assert.ok(Number(left) > Number(right) + 20, `${name} is not lit from the left`);
      }
    });
  }
});
