// What the stock loaders draw of skins, morphs and tracks, before playback and between authored keys.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { launch } from "./chromium.js";
import { CLIENTS, FIXTURES, Host } from "./host.js";
import type { Job, View } from "./job.js";

const SIZE = 160;
const FRONT: View = { alpha: -Math.PI / 2, beta: Math.PI / 2, radius: 100, fov: 0.08, target: [0, 0, 0] };

type Places = Record<string, [number, number]>;

const POSED: Places = {
  wheel: [-2, 3.5],
  skin: [3.5, 2],
  morph: [2, 1],
  points: [-3, -2],
  instance: [-3, -3],
  masked: [3, -3],
};
const AT_3: Places = {
  wheel: [-3.06, 0.94],
  skin: [2, 3.5],
  morph: [2, -0.5],
  points: [-1, -2],
  instance: [-1, -3],
  shown: [-3, -1],
  grown: [0.35, 0],
};

const [browser, host] = await Promise.all([launch(), Host.start()]);
host.addFolder("/files/", FIXTURES);

describe("motion", () => {
  after(async () => {
    host.stop();
    await browser.close();
  });

  for (const client of CLIENTS) {
    /** Draws, and checks that things are at one set of places and not at the other. */
    const check = async (job: Partial<Job>, full: Places, empty: Places) => {
      const whole = {
        folder: "/files/",
        root: "motion.usda",
        sidecars: [],
        runtime: "/runtime/",
        view: FRONT,
      };
      const { picture, logs } = await host.draw(browser, client, { ...whole, ...job }, SIZE, SIZE);
      const drawn = (places: Places) =>
        Object.entries(places)
          .filter(([, [x, y]]) => picture.hue((SIZE / 8) * (4 + x), (SIZE / 8) * (4 - y)) === "g")
          .map(([name]) => name);
      assert.deepEqual([drawn(full), drawn(empty)], [Object.keys(full), []]);
      return logs;
    };

    test(`${client} shows the start pose before playback`, async () => {
      assert.deepEqual(await check({}, POSED, AT_3), []);
    });

    test(`${client} is right between authored keys`, async () => {
      await check({ time: 3 }, AT_3, POSED);
    });

    test(`${client} plays negative time codes, with the documented mend if it needs one`, async () => {
      const logs = await check(
        { root: "motion-early.usda", sidecars: ["motion.usda"], time: -5 },
        AT_3,
        POSED,
      );
      assert.match(logs.join(), /before time code 0/);
    });
  }
});
